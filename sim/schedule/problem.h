#pragma once

// What a scheduling policy is given, a Problem, and what it returns, a Schedule. A schedule says only in which order
// tasks are launched and on which streams. synchronise.h adds the events that make it a safe program.

#include <optional>
#include <string>
#include <vector>

#include "engine/job.h"
#include "graph/program.h"
#include "schedule/schedule_spec.h"

namespace streamsim {

// Neighbouring streams, any of which a task may take.
struct Pool {
  StreamId first = 0;
  StreamId count = 1;

  auto operator<=>(const Pool&) const = default;
};

// A job as the policies see it: what each task takes when it runs alone, and where it may run.
struct Problem {
  Problem(Job job, const std::optional<StreamCaps>& caps);

  const TaskGraph& graph() const { return *job.graph; }
  TaskId size() const { return job.graph->size(); }
  const Pool& pool(TaskId task) const { return needs[graph()[task].op].pool; }
  const Pool& held(TaskId task) const { return needs[graph()[task].op].held; }

  struct Needs {
    Pool pool;
    Pool held{0, 0};  // streams that it blocks as well: a fused collective blocks its comm streams
  };

  Job job;

  bool has_pins = false;  // whether the scenario names the stream of some operator
  std::vector<std::string> streams;
  std::vector<Needs> needs;     // by operator
  std::vector<Time> durations;  // by task, on its slowest rank
};

// A launch order that all ranks follow, so that their collectives cannot cross, and a stream for each task.
struct Schedule {
  std::vector<TaskId> order;
  std::vector<StreamId> stream_of;
  std::vector<std::string> streams;
  std::vector<std::size_t> barriers;  // the places in the order that have a barrier before them
};

}  // namespace streamsim
