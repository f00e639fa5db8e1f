#pragma once

// A program lowered to the form that the engine steps through.

#include <cstdint>
#include <vector>

#include "engine/job.h"
#include "graph/program.h"

namespace streamsim {

struct Instruction {
  // `wait` pays the sync overhead, and `follow` does not. `launched` waits for the host to issue the next operator.
  enum Kind : std::uint8_t { run, signal, wait, follow, launched, stop };
  Kind kind;
  std::uint32_t target = 0;  // the task, the signal or the launch
};

// A rank's program as one list for each stream. Events and barriers both become signals, which fire once all the
// streams that signal them have done so.
struct StreamCode {
  struct Stream {
    StreamId id;
    std::vector<Instruction> instructions;
  };

  static constexpr EventId no_event = -1;

  struct Signal {
    int signallers;
    EventId event = no_event;
  };

  std::vector<Stream> streams;
  std::vector<Signal> signals;
  std::vector<Time> launches;
};

std::vector<StreamCode> lower(const Job& job, const Program& program);  // by part

}  // namespace streamsim
