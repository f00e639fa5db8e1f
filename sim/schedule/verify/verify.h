#pragma once

// Checks that a program keeps every dependency of its graph, whatever the operators' durations, and that it cannot
// deadlock. Generated programs pass through it just as written ones do, so no reported time rests on a race.

#include <exception>
#include <string>
#include <vector>

#include "engine/timeline.h"

namespace streamsim {

struct Verdict {
  std::vector<std::string> hazards;    // a sentence for each race, missing step or deadlock
  std::vector<std::string> redundant;  // and for each record, wait or barrier that could go

  bool safe() const { return hazards.empty(); }
};

Verdict verify(const Job& job, const Program& program);

struct UnsafeProgram : std::exception {
  explicit UnsafeProgram(Verdict found) : verdict(std::move(found)) {}
  const char* what() const noexcept override { return verdict.hazards.front().c_str(); }

  Verdict verdict;
};

// The only way from a program to a reported time. Throws UnsafeProgram. The job may be refolded, as in engine.h.
Timeline verify_and_execute(Job& job, const Program& program);

}  // namespace streamsim
