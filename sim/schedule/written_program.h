#pragma once

#include "graph/task_graph.h"
#include "schedule/schedule_spec.h"

namespace streamsim {

// Looks up the names in a program that the user wrote, and deals its steps to the ranks. Throws ScenarioError.
Program resolve_program(const std::vector<StepSpec>& steps, const TaskGraph& graph, int devices);

}  // namespace streamsim
