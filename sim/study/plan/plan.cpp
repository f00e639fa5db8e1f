#include "study/plan/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "config/syntax/emit.h"
#include "study/plan/what_if.h"

namespace streamsim {
namespace {

constexpr std::size_t most_ranked = 10;
constexpr double near_tie = 1.03;  // well inside the error of the kernels' times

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

// Cheapest first, and those whose devices are not known last.
void sort_by_price(std::vector<Option>& options) {
  std::ranges::stable_sort(options, {}, [](const Option& option) {
    const Hardware& hardware = option.hardware;
    return std::tuple(hardware.kinds.empty(), hardware.price_per_hour().value_or(HUGE_VAL), hardware.devices());
  });
}

std::string device_type_of(const Option& option) {
  const auto type = std::ranges::find(option.settings, "cluster.device", &Setting::key);
  return type == option.settings.end() ? "" : to_json(type->value);
}

// `feasible` has the best first.
std::vector<Option> best_of_each_device(const std::vector<Option>& feasible) {
  std::vector<Option> best;
  std::set<std::string> seen;
  for (const Option& option : feasible)
    if (option.hardware.kinds.size() == 1 && seen.insert(device_type_of(option)).second) best.push_back(option);
  return best;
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
      return latency(cheaper) <= latency(option) && (cheaper.is_feasible() || !option.is_feasible());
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

// The simulated options that failed and would have cost less than this, nearest first.
std::vector<const Option*> rivals_of(double objective, const Evaluator& evaluator) {
  std::vector<const Option*> rivals;
  for (const Option& option : evaluator.tried())
    if (option.performance && !option.is_feasible() && evaluator.objective_of(*option.performance) < objective)
      rivals.push_back(&option);
  std::ranges::stable_sort(rivals, {}, [&](const Option* option) { return distance_of(*option, evaluator.spec()); });
  return rivals;
}

// Of the limits that the rival misses, the one that the winner is nearest to.
std::string_view tightest_missed(const Performance& best, const Performance& rival, PlanSpec spec) {
  std::erase_if(spec.limits, [&](const Limit& limit) { return rival.times.at(limit.metric) <= limit.most; });
  const auto used = [&](const Limit& limit) { return share(best.times.at(limit.metric), limit.most); };
  return limited_time_names.at(std::ranges::max(spec.limits, {}, used).metric);
}

// The failure that tells most, of each kind of device that has no feasible option.
std::vector<Option> unusable_devices(const Plan& plan) {
  std::vector<Option> unusable;
  if (plan.spec.device_types.size() < 2) return unusable;
  const auto remoteness = [&](const Option& option) {
    return std::tuple(!option.performance,
                      option.performance ? distance_of(option, plan.spec) : std::tuple(true, true, 0.0, 0.0),
                      option.rejection == RejectReason::devices, -option.hardware.devices());
  };
  for (const Node& type : plan.spec.device_types) {
    const auto is_on_it = [name = to_json(type)](const Option& option) {
      return option.hardware.kinds.size() < 2 && device_type_of(option) == name;
    };
    if (std::ranges::any_of(plan.by_device, is_on_it)) continue;
    const Option* nearest = nullptr;
    for (const Option& option : plan.rejected)
      if (is_on_it(option) && (!nearest || remoteness(option) < remoteness(*nearest))) nearest = &option;
    if (nearest) unusable.push_back(*nearest);
  }
  return unusable;
}

// What stops the nearest option that would have won or, with none such, those that were ruled out unsimulated.
std::string binding_of(const Plan& plan, const std::vector<Option>& tried) {
  const PlanSpec& spec = plan.spec;
  const Performance& best = *plan.ranked.front().performance;
  const RejectReason cause = plan.rival ? plan.rival->rejection : RejectReason::none;
  if (cause == RejectReason::memory) return "memory";
  if (plan.rival && plan.rival->performance->load.front_end_is_full()) return "front_end";
  if (cause == RejectReason::load) return "load";
  if (cause == RejectReason::limit) return std::string(tightest_missed(best, *plan.rival->performance, spec));
  if (spec.minimize == Objective::step_time && (spec.devices || best.devices == spec.max_devices)) return "devices";
  if (spec.minimize == Objective::step_time || spec.devices || best.devices == 1) return "none";
  const auto stops_fewer = [&](RejectReason rejection) {
    return std::ranges::any_of(tried, [&](const Option& option) {
      return option.rejection == rejection && option.hardware.devices() < best.devices;
    });
  };
  if (stops_fewer(RejectReason::limit)) return std::string(limited_time_names.at(spec.limits.back().metric));
  if (stops_fewer(RejectReason::memory)) return "memory";
  return spec.phase == Phase::serve && best.load.front_end_is_full() ? "front_end" : "none";
}

LimitedTime latency_of(const PlanSpec& spec, std::string_view binding) {
  for (const Limit& limit : spec.limits)
    if (limited_time_names.at(limit.metric) == binding) return limit.metric;
  if (!spec.limits.empty()) return spec.limits.back().metric;
  return spec.phase == Phase::serve ? tpot_p99 : step_time;
}

void rank_options(Plan& plan, const Evaluator& evaluator) {
  std::ranges::partition_copy(evaluator.tried(), std::back_inserter(plan.ranked), std::back_inserter(plan.rejected),
                              &Option::is_feasible);
  sort_best_first(plan.ranked, evaluator, latency_of(plan.spec, ""));
  for (std::size_t place = 1; place < plan.ranked.size(); ++place)
    plan.ranked[place].near_tie =
        evaluator.objective_of(*plan.ranked[place].performance) <= near_tie * *evaluator.best();
  plan.by_device = best_of_each_device(plan.ranked);
  // One pool is simpler to run, so the best such keeps a place however many pairs of pools cost less.
  const auto pooled = std::ranges::find_if(plan.ranked, &Option::is_pooled);
  if (pooled != plan.ranked.end() && std::cmp_greater_equal(pooled - plan.ranked.begin(), most_ranked))
    std::rotate(plan.ranked.begin() + most_ranked - 1, pooled, std::next(pooled));
  for (std::size_t place = most_ranked; place < plan.ranked.size(); ++place) {
    Option& behind = plan.rejected.emplace_back(plan.ranked[place]);
    behind.rejection = RejectReason::outranked;
    behind.reason = fmt::format("feasible, in place {}", place + 1);
  }
  plan.ranked.resize(std::min(plan.ranked.size(), most_ranked));
  sort_by_price(plan.rejected);
  for (Option& option : plan.ranked) evaluator.complete(option);
  for (Option& option : plan.by_device) evaluator.complete(option);
}

Plan planned(const Document& document, const PlanOptions& options) {
  Plan plan{.spec = read_plan(document), .document = document.without("plan").without("sweep")};
  plan.warnings = warnings_on(plan.spec, document);
  Evaluator evaluator(plan.document, plan.spec, options);
  if (plan.spec.phase == Phase::serve)
    search_serving(evaluator);
  else
    search_steps(evaluator);
  rank_options(plan, evaluator);
  plan.unusable = unusable_devices(plan);

  const std::vector<const Option*> rivals = rivals_of(evaluator.best().value_or(HUGE_VAL), evaluator);
  if (!plan.ranked.empty()) {
    const Option& winner = plan.ranked.front();
    std::ranges::copy(winner.warnings, std::back_inserter(plan.warnings));
    if (!rivals.empty()) plan.rival = *rivals.front();
    plan.binding = binding_of(plan, evaluator.tried());
    plan.slower = with_slower_kernels(winner, evaluator);
    if (!plan.slower->first_token.empty()) plan.warnings.push_back(plan.slower->first_token);
    plan.savings = savings_on(winner, rivals, evaluator);
  } else if (!rivals.empty()) {
    evaluator.complete(plan.closest.emplace(*rivals.front()));
  }
  const bool has_missed = plan.closest.has_value();
  plan.latency =
      latency_of(plan.spec, has_missed ? tightest(*plan.closest->performance, plan.spec).name : plan.binding);
  draw_frontier(plan, evaluator.tried());
  evaluator.finish();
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
