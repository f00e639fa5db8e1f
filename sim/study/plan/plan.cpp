#include "study/plan/plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "study/plan/evaluator.h"

namespace streamsim {
namespace {

constexpr std::size_t most_ranked = 10;
constexpr double near_tie = 1.03;  // well inside the error of the kernels' times

void search(Evaluator& evaluator) {
  if (evaluator.spec().phase == Phase::serve)
    search_serving(evaluator);
  else
    search_steps(evaluator);
}

// Ties go to the cheaper, and then to the one with more room under its limits or, with none, the faster.
void sort_best_first(std::vector<Option>& options, const Evaluator& evaluator, LimitedTime latency) {
  const bool by_room = evaluator.spec().phase == Phase::serve && !evaluator.spec().limits.empty();
  std::ranges::stable_sort(options, {}, [&](const Option& option) {
    const Performance& performance = *option.performance;
    return std::tuple(evaluator.objective_of(performance), performance.price_per_hour.value_or(HUGE_VAL),
                      performance.devices,
                      by_room ? tightest(performance, evaluator.spec()).share : seconds(performance.times.at(latency)));
  });
}

std::vector<Option> feasible_among(const std::vector<Option>& tried) {
  std::vector<Option> feasible;
  std::ranges::copy_if(tried, std::back_inserter(feasible),
                       [](const Option& each) { return each.rejection == RejectReason::none; });
  return feasible;
}

// An option that misses a limit never keeps a feasible one off the frontier.
void draw_frontier(Plan& plan, std::vector<Option> options) {
  std::erase_if(options, [](const Option& option) { return !option.performance || !option.performance->runs(); });
  plan.by_price = !options.empty() && std::ranges::all_of(options, [](const Option& option) {
    return option.performance->price_per_hour.has_value();
  });
  const auto latency = [&](const Option& option) { return option.performance->times.at(plan.latency); };
  std::ranges::stable_sort(options, {}, [&](const Option& option) {
    return std::pair(plan.by_price ? *option.performance->price_per_hour : option.performance->devices,
                     latency(option));
  });
  for (Option& option : options) {
    const auto beats_it = [&](const Option& cheaper) {
      return latency(cheaper) <= latency(option) &&
             (cheaper.rejection == RejectReason::none || option.rejection != RejectReason::none);
    };
    if (std::ranges::none_of(plan.frontier, beats_it)) plan.frontier.push_back(std::move(option));
  }
}

// One that runs comes before one that does not, and then the one that passes its limits by least.
auto distance_of(const Option& option, const PlanSpec& spec) {
  const Performance& performance = *option.performance;
  return std::tuple(!performance.runs(), performance.memory > performance.capacity, tightest(performance, spec).share,
                    -performance.tokens_per_s);
}

const Option* closest_of(const std::vector<Option>& options, const PlanSpec& spec, const auto& counts) {
  const Option* closest = nullptr;
  for (const Option& option : options)
    if (option.performance && option.rejection != RejectReason::none && counts(*option.performance) &&
        (!closest || distance_of(option, spec) < distance_of(*closest, spec)))
      closest = &option;
  return closest;
}

// What stops the nearest option that would have won or, with none such, what the winner has least of.
std::string binding_of(const std::vector<Option>& tried, const Performance& best, const Evaluator& evaluator) {
  const PlanSpec& spec = evaluator.spec();
  const Option* rival = closest_of(tried, spec, [&](const Performance& performance) {
    return evaluator.objective_of(performance) < evaluator.objective_of(best);
  });
  if (rival && rival->rejection == RejectReason::load) return "load";
  if (rival && rival->rejection == RejectReason::memory) return "memory";
  if (rival && rival->rejection == RejectReason::limit) return std::string(tightest(*rival->performance, spec).name);
  if (spec.minimize == Objective::step_time && (spec.devices || best.devices == spec.max_devices)) return "devices";
  if (spec.minimize == Objective::step_time || spec.devices || best.devices == 1) return "none";
  const bool is_timed = std::ranges::count(tried, RejectReason::limit, &Option::rejection) > 0;
  if (spec.phase != Phase::serve) return is_timed ? "step_time" : "memory";
  if (is_timed) return std::string(tightest(best, spec).name);
  return std::ranges::count(tried, RejectReason::memory, &Option::rejection) > 0 ? "memory" : "load";
}

SlowerKernels with_slower_kernels(const Plan& plan, const Evaluator& evaluator) {
  SlowerKernels slower{evaluator.with_slowdown(kernel_slowdown).confirm({plan.ranked.front().settings}).front()};
  if (slower.winner.rejection == RejectReason::none) return slower;
  Evaluator again = evaluator.with_slowdown(kernel_slowdown);
  search(again);
  std::vector<Option> feasible = feasible_among(again.tried());
  sort_best_first(feasible, evaluator, plan.latency);
  if (!feasible.empty()) slower.best = feasible.front();
  return slower;
}

LimitedTime latency_of(const PlanSpec& spec) {
  if (!spec.limits.empty()) return spec.limits.back().metric;
  return spec.phase == Phase::serve ? tpot_p99 : step_time;
}

Plan planned(const Document& document, const PlanOptions& options) {
  Plan plan{.spec = read_plan(document), .document = document.without("plan").without("sweep")};
  plan.latency = latency_of(plan.spec);
  for (const std::string& key : plan.spec.pinned)
    plan.warnings.push_back(fmt::format("the scenario writes {}, so the plan does not vary it", key));
  if (plan.document.find("workload.goals"))
    plan.warnings.emplace_back("workload.goals only count goodput; a plan's limits go in plan.limits");
  Evaluator evaluator(plan.document, plan.spec, options);
  search(evaluator);
  const std::vector<Option>& tried = evaluator.tried();
  draw_frontier(plan, tried);
  plan.ranked = feasible_among(tried);
  sort_best_first(plan.ranked, evaluator, plan.latency);
  for (std::size_t place = most_ranked; place < plan.ranked.size(); ++place) {
    Option& behind = plan.rejected.emplace_back(plan.ranked[place]);
    behind.rejection = RejectReason::outranked;
    behind.reason = fmt::format("feasible, in place {}", place + 1);
  }
  plan.ranked.resize(std::min(plan.ranked.size(), most_ranked));
  std::ranges::copy_if(tried, std::back_inserter(plan.rejected),
                       [](const Option& option) { return option.rejection != RejectReason::none; });

  if (plan.ranked.empty()) {
    if (const Option* closest = closest_of(tried, plan.spec, [](const Performance&) { return true; }))
      plan.closest = *closest;
    return plan;
  }
  std::ranges::copy(plan.ranked.front().warnings, std::back_inserter(plan.warnings));
  const Performance best = *plan.ranked.front().performance;
  for (Option& option : std::span(plan.ranked).subspan(1))
    option.near_tie = evaluator.objective_of(*option.performance) <= near_tie * evaluator.objective_of(best);
  plan.binding = binding_of(tried, best, evaluator);
  plan.slower = with_slower_kernels(plan, evaluator);
  return plan;
}

}  // namespace

Plan make_plan(const Document& document, const PlanOptions& options) {
  try {
    return planned(document, options);
  } catch (const ScenarioError& error) {
    document.blame(error);
  }
}

std::vector<PlanPoint> plan_each_point(const Document& document, const PlanOptions& options) {
  const Node* axes = document.find("sweep");
  const std::vector<Combination> all = combinations(axes ? read_axes(*axes) : Axes{});
  PlanOptions each = options;
  each.monitor.on_progress = nullptr;
  std::vector<PlanPoint> points;
  options.monitor.update(0, all.size());
  for (const Combination& settings : all) {
    try {
      points.push_back({settings, make_plan(document.with_values(settings), each)});
    } catch (const InputError& error) {
      points.push_back({.settings = settings, .error = error.diagnostic()});
    }
    options.monitor.update(points.size(), all.size());
  }
  if (std::ranges::all_of(points, [](const PlanPoint& point) { return !point.plan; }))
    throw InputError(points.front().error);
  return points;
}

}  // namespace streamsim
