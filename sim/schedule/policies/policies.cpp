#include "schedule/policies/policies.h"

#include <numeric>

#include "schedule/policies/list_scheduler.h"

namespace streamsim {

std::vector<TaskId> written_order(const Problem& problem) {
  std::vector<TaskId> order(problem.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Schedule serial_schedule(const Problem& problem) {
  return {written_order(problem), std::vector<StreamId>(problem.size()), {problem.streams.front()}};
}

Schedule schedule_by(Policy policy, const Problem& problem, bool opens_streams) {
  switch (policy) {
    case Policy::wavefront: return wavefront_schedule(problem, opens_streams);
    case Policy::asap: return asap_schedule(problem, opens_streams);
    case Policy::roles: return schedule_in_order(problem, written_order(problem));
    case Policy::heft: return heft_schedule(problem);
    default: return serial_schedule(problem);
  }
}

}  // namespace streamsim
