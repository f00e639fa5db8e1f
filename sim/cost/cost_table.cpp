#include "cost/cost_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "core/error.h"
#include "cost/collectives/backends.h"
#include "cost/collectives/measured_range.h"
#include "cost/kernel_model.h"
#include "cost/registry.h"
#include "cost/work.h"

namespace streamsim {
namespace {

// The first of these that applies sets the duration: the operator's own time, timing.operators, the registry,
// the timing model, and the bytes of the operands. Scales multiply whatever that gives.
class Pricer {
 public:
  Pricer(const TimingModel& timing, const CostOptions& options)
      : timing_(timing), device_(timing.device()), spec_(timing.spec()), options_(options) {}

  Cost price(const Operator& op, const Graph& block, const Footprint& group) {
    const std::optional<Operator> moved =
        options_.backend ? moved_to(*options_.backend, op, group, device_) : std::nullopt;
    any_moved_ = any_moved_ || moved;
    Cost cost = by_precedence(moved ? *moved : op, block, group);
    cost.launch = timing_.launch_time(moved ? *moved : op);
    return cost;
  }

  Cost by_precedence(const Operator& op, const Graph& block, const Footprint& group) {
    const auto listed = spec_.operators.find(op.kind_name());
    const OperatorTiming written = listed == spec_.operators.end() ? OperatorTiming{} : listed->second;
    const Estimator* registered = spec_.registry ? spec_.registry->find(op.kind_name(), device_.name) : nullptr;
    const std::optional<Time> time = op.time ? op.time : written.time;

    Cost cost;
    if (written.work) {
      cost = by_work(op, *written.work, group, "override");
    } else if (std::optional<Cost> answered = time ? std::nullopt : by_stack(op, block, group)) {
      cost = std::move(*answered);
    } else if (registered && (registered->work || registered->estimate) && !time) {
      cost = by_registry(*registered, op, block, group);
    } else if (op.about().family == Family::view || op.kind == OpKind::recv) {
      cost.estimator = op.kind == OpKind::recv ? "recv" : "view";
    } else if (const std::optional<Work> work = work_of(op, group.ranks)) {
      cost = timing_.operator_cost(op, *work, group, options_);
      if (!time) note_doubts(op, group);
    } else if (!time) {
      cost = by_operands(op, group, op.kind == OpKind::opaque ? "is opaque" : "has no work given");
    }
    if (time) cost = {*time, Bound::given, std::string(op.time ? op.time_source : "override"), cost.work, cost.demand};
    if (const double scale = written.scale * (registered ? registered->scale : 1); scale != 1) {
      cost.duration = cost.duration.scaled(scale);
      cost.estimator += fmt::format(" x{:g}", scale);
    }
    if (options_.uniform_slowdown) {
      constexpr double trace = 1e-9;  // enough to be seen running, and too little to crowd anything
      cost.demand = op.about().communicates() ? Demand{.links = {trace}} : Demand{.sms = trace};
    }
    return cost;
  }

  Words warnings() && {
    if (options_.backend && !any_moved_)
      warnings_.push_back(
          fmt::format("No collective of this step can use {}, so the rewriting's backend changes nothing.",
                      name_of(*options_.backend)));
    if (!unfitted_.empty())
      warnings_.push_back(fmt::format(
          "{} is not calibrated for {}: those times use its data sheet with the efficiencies of {}.", device_.name,
          join({unfitted_.begin(), unfitted_.end()}), device_.like ? device_.like->name : "a typical GPU"));
    const Stack& stack = timing_.stack();
    if (!stack.name.empty() && !knows(stack, device_))
      warnings_.push_back(fmt::format("{} has no kernels of the stack '{}', so its own calibration times them.",
                                      device_.name, stack.name));
    if (!unmeasured_.empty())
      warnings_.push_back(
          fmt::format("No measurement{} is behind the times of {}: they follow from those of other formats.",
                      stack.name.empty() ? "" : " of " + stack.name, join({unmeasured_.begin(), unmeasured_.end()})));
    return std::move(warnings_);
  }

 private:
  void warn(std::string warning) {
    if (warned_.insert(warning).second) warnings_.push_back(std::move(warning));
  }

  // A custom all-reduce hands over to NCCL by itself, as it does in a server.
  void note_doubts(const Operator& op, const Footprint& group) {
    const std::optional<Exchange> exchange = exchange_of(op);
    const Backend backend = exchange && group.ranks > 1 ? exchange->transfer.backend : Backend::nccl;
    const std::string_view obstacle = exchange ? obstacle_to(backend, exchange->kind, group, device_) : "";
    if (!obstacle.empty() && backend != Backend::custom)
      warn(fmt::format("NCCL takes an {} in place of {}, as {}.", info(exchange->kind).name, name_of(backend),
                       obstacle));
    else if (timing_.lacks_calibration(op) && &model_for(op) != &streaming_model)
      unfitted_.emplace(model_for(op).name);
    if (std::string format = timing_.unmeasured_format(op); !format.empty()) unmeasured_.insert(std::move(format));
    if (spec_.estimator == CostModel::ideal) return;
    if (std::string beyond = beyond_measured_range(op, group, device_); !beyond.empty()) warn(std::move(beyond));
  }

  Cost by_work(const Operator& op, const Work& work, const Footprint& group, std::string name) const {
    Cost cost = timing_.kernel_cost({.name = op.name, .kind = OpKind::custom, .sizes = work}, work, group, options_);
    cost.estimator = std::move(name);
    return cost;
  }

  Cost by_operands(const Operator& op, const Footprint& group, const std::string& why) {
    const Bytes bytes = op.operand_traffic.traffic();
    if (bytes == Bytes{})
      throw ScenarioError("", fmt::format("it {}, and no input with a shape; give it its work keys or a time", why));
    warn(fmt::format("'{}' {}, so it is timed by the {} that its operands move.", op.name, why, to_text(bytes)));
    return by_work(op, op.operand_traffic, group, "fallback");
  }

  static Work own_work(const Operator& op, const Footprint& group) {
    return work_of(op, group.ranks).value_or(op.operand_traffic).scaled(op.passes);
  }

  // Empty where they all decline.
  std::optional<Cost> by_stack(const Operator& op, const Graph& block, const Footprint& group) const {
    if (!spec_.registry) return {};
    for (const StackedEstimator& estimator : spec_.registry->stacked(op.kind_name())) {
      const Work own = own_work(op, group);
      const StackedEstimator::Answer answer = estimator.answer({op, own, device_, group, options_}, block);
      if (const auto* work = std::get_if<Work>(&answer)) return by_work(op, *work, group, estimator.name);
      if (const auto* estimate = std::get_if<Estimate>(&answer))
        return Cost{from_seconds(estimate->seconds), estimate->bound, estimator.name, own, estimate->demand};
    }
    return {};
  }

  Cost by_registry(const Estimator& estimator, const Operator& op, const Graph& block, const Footprint& group) {
    const std::string name = estimator.name.empty() ? "registered" : estimator.name;
    const Work own = own_work(op, group);
    const std::optional<Work> work = estimator.work ? estimator.work({op, own, device_, group, options_}, block) : own;
    if (work && !estimator.estimate) return by_work(op, *work, group, name);
    const std::optional<Estimate> estimate =
        work ? estimator.estimate({op, *work, device_, group, options_}, block) : std::nullopt;
    if (!estimate) return by_operands(op, group, fmt::format("was declined by the estimator '{}'", name));
    if (estimate->seconds < 0) throw ScenarioError("", fmt::format("the estimator '{}' gives a negative time", name));
    return {from_seconds(estimate->seconds), estimate->bound, name, *work, estimate->demand};
  }

  const TimingModel& timing_;
  const Device& device_;
  const TimingSpec& spec_;
  const CostOptions& options_;
  bool any_moved_ = false;
  Words warnings_;
  std::set<std::string> warned_;
  std::set<std::string> unfitted_;
  std::set<std::string> unmeasured_;
};

}  // namespace

CostTable::CostTable(std::vector<Cost> costs) : costs_(std::move(costs)), first_(costs_.size()) {
  std::iota(first_.begin(), first_.end(), 0);
}

CostTable::CostTable(const TaskGraph& graph, const TimingModel& timing, const CostOptions& options) {
  timing.checkpoint();
  Pricer pricer(timing, options);
  costs_.reserve(graph.operators().size());
  for (const Graph& block : graph.workload().blocks) {
    for (const Operator& op : block.operators) {
      first_.push_back(costs_.size());
      try {
        for (const Footprint& group : graph.workload().placements[op.placement].footprints())
          costs_.push_back(pricer.price(op, block, group));
      } catch (const ScenarioError& error) {
        throw ScenarioError(op.origin.empty() ? error.key() : op.origin,
                            fmt::format("'{}': {}", op.name, error.what()));
      }
    }
  }
  warnings_ = std::move(pricer).warnings();
}

}  // namespace streamsim
