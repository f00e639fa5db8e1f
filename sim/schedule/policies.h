#pragma once

#include "schedule/problem.h"

namespace streamsim {

std::vector<TaskId> written_order(const Problem& problem);

Schedule serial_schedule(const Problem& problem);
Schedule heft_schedule(const Problem& problem);

// For any policy but the search.
Schedule schedule_by(Policy policy, const Problem& problem);

}  // namespace streamsim
