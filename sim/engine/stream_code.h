#pragma once

// A program lowered to the form that the engine steps through.

#include <cstdint>
#include <vector>

#include "graph/program.h"
#include "graph/task_graph.h"

namespace streamsim {

struct Instruction {
  // `wait` pays the sync overhead, and `follow` does not.
  enum Kind : std::uint8_t { run, signal, wait, follow, stop };
  Kind kind;
  std::uint32_t target = 0;  // the task or the signal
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
};

std::vector<StreamCode> lower(const TaskGraph& graph, const Program& program);  // by part

}  // namespace streamsim
