#pragma once

#include <exception>
#include <string>
#include <vector>

#include "engine/timeline.h"

namespace streamsim {

struct Verdict {
  std::vector<std::string> hazards;
  std::vector<std::string> redundant;

  bool safe() const { return hazards.empty(); }
};

Verdict verify(const Job& job, const Program& program);

struct UnsafeProgram : std::exception {
  explicit UnsafeProgram(Verdict found) : verdict(std::move(found)) {}
  const char* what() const noexcept override { return verdict.hazards.front().c_str(); }

  Verdict verdict;
};

// The only way from a program to a reported time. Throws UnsafeProgram. See execute_and_refold for the job.
Timeline verify_and_execute(Job& job, const Program& program);

}  // namespace streamsim
