#pragma once

#include <string>

#include "graph/task_graph.h"

namespace streamsim {

// What an operator is sized by, such as "m 512, n 4096, k 4096, bf16". Otherwise its output's shape, if it has one.
std::string shape_of(const TaskGraph& graph, TaskId task);

}  // namespace streamsim
