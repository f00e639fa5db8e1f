#pragma once

// The scheduling policies. Each makes one schedule in one pass; the search compares them and improves on the best.

#include "schedule/problem.h"

namespace streamsim {

std::vector<TaskId> written_order(const Problem& problem);
std::vector<TaskId> frugal_order(const TaskGraph& graph);  // keeps little in memory

Schedule serial_schedule(const Problem& problem);
Schedule heft_schedule(const Problem& problem);

// These two open as many streams as they like, or else keep to the problem's.
Schedule wavefront_schedule(const Problem& problem, bool opens_streams);
Schedule asap_schedule(const Problem& problem, bool opens_streams);

// For any policy but the search.
Schedule schedule_by(Policy policy, const Problem& problem, bool opens_streams);

}  // namespace streamsim
