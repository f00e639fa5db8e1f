#pragma once

// The host's stream. The host issues a rank's steps in the order of its program and never waits for the device, so
// when each step is issued is known before the engine runs. An operator starts no sooner than that.

#include "engine/job.h"
#include "graph/program.h"

namespace streamsim {

// The host's time to launch a task, with the framework's work for a layer that it begins.
inline Time launch_cost(const Job& job, TaskId task) {
  const TaskGraph& graph = *job.graph;
  const bool starts_layer = graph.call(task).starts_layer && (task == 0 || graph[task - 1].call != graph[task].call);
  return job.costs->of(graph[task], 0).launch + (starts_layer ? job.rules.layer_time : Time{});
}

inline Time host_cost(const Job& job, const Step& step) {
  return step.kind == Step::run ? launch_cost(job, step.target) : job.rules.event_time;
}

}  // namespace streamsim
