#pragma once

#include <cstdint>
#include <vector>

#include "engine/job.h"
#include "graph/program.h"

namespace streamsim::benchmarks {

// A program as SimGrid's tasks: a host for each stream, so nothing is shared, and one task for a whole collective.
// It knows nothing of sends, leads or sync overhead, and needs every rank to have the same program.
class SimGridRun {
 public:
  SimGridRun(const Job& job, const Program& program);

  // SimGrid holds the next `window` unfinished tasks of the launch order, and tracks their dependencies. A window
  // that is too short starts tasks late, which shows in the makespan.
  Time makespan_by_window(std::size_t window) const;

  // The dependencies are tracked here, and SimGrid is given a task only once it can start.
  Time makespan_when_ready() const;

 private:
  struct Node {
    int host;
    Time duration;
    std::vector<std::uint32_t> before;
    std::vector<std::uint32_t> after;
  };

  std::vector<Node> nodes_;  // in the launch order
};

}  // namespace streamsim::benchmarks
