#include "cost/cost_table.h"

#include <fmt/core.h>

#include "core/error.h"
#include "cost/estimate.h"
#include "cost/work.h"

namespace streamsim {
namespace {

Cost price(const Operator& op, const Footprint& group, const Device& device, const TimingSpec& timing,
           const CostOptions& options) {
  const Family family = op.about().family;
  const std::optional<Work> known = work_of(op, group.ranks);
  Cost cost{.estimator = family == Family::view ? "view" : "recv"};
  if (family != Family::view && family != Family::recv && (known || !op.time)) {
    const bool ideal = timing.estimator == CostModel::ideal;
    cost.work = known.value_or(op.operand_traffic);
    const Estimate estimate = (ideal ? ideal_estimate : calibrated_estimate)({op, cost.work, device, group, options});
    cost = {from_seconds(estimate.seconds), estimate.bound,
            !known  ? "fallback"
            : ideal ? "ideal"
                    : "calibrated",
            cost.work, estimate.demand};
  }
  if (op.time) cost = {*op.time, Bound::given, "given", cost.work, cost.demand};
  if (options.uniform_slowdown) {
    constexpr double trace = 1e-9;  // enough to be seen running, and too little to crowd anything
    cost.demand = op.about().communicates() ? Demand{.links = {trace}} : Demand{.sms = trace};
  }
  return cost;
}

}  // namespace

CostTable::CostTable(const TaskGraph& graph, const Device& device, const TimingSpec& timing,
                     const CostOptions& options) {
  costs_.reserve(graph.operators().size());
  for (const Operator* op : graph.operators()) {
    first_.push_back(costs_.size());
    try {
      for (const Footprint& group : graph.workload().placements[op->placement].footprints())
        costs_.push_back(price(*op, group, device, timing, options));
    } catch (const ScenarioError& error) {
      throw ScenarioError(op->origin.empty() ? error.key() : op->origin,
                          fmt::format("'{}': {}", op->name, error.what()));
    }
    if (costs_.back().estimator == "fallback")
      warnings_.push_back(fmt::format("'{}' has no work given, so it is timed by the {} that its operands move.",
                                      op->name, to_text(op->operand_traffic.traffic())));
  }
}

}  // namespace streamsim
