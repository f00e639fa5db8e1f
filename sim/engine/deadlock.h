#pragma once

// Explains why a program cannot finish.

#include <span>
#include <string>

#include "core/error.h"
#include "engine/job.h"
#include "engine/stream_code.h"

namespace streamsim {

class Deadlock : public ScenarioError {
 public:
  explicit Deadlock(const std::string& cycle) : ScenarioError("schedule.program", cycle) {}
};

// A stream that cannot go on, and all that it has left to do.
struct StuckStream {
  int rank;
  StreamId stream;
  const StreamCode* code;
  std::span<const Instruction> rest;
};

// Follows who waits for whom until it comes round, or ends at something that nobody will do.
std::string describe_deadlock(const Job& job, const Program& program, std::span<const StuckStream> stuck);

}  // namespace streamsim
