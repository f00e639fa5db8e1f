#include "study/plan/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "study/plan/plan_ledger.h"

namespace streamsim {
namespace {

constexpr std::size_t most_ranked = 10;
constexpr double near_tie = 1.03;  // well inside the error of the kernels' times

void search(Ledger& ledger) {
  if (ledger.spec().phase == Phase::serve)
    search_serving(ledger);
  else
    search_steps(ledger);
}

// Ties go to the cheaper, and then to the one with more room under its limits or, with none, the faster.
void sort_by_merit(std::vector<Option>& options, const Ledger& ledger, Metric latency) {
  const bool by_room = ledger.spec().phase == Phase::serve && !ledger.spec().limits.empty();
  std::ranges::stable_sort(options, {}, [&](const Option& option) {
    const Reading& reading = *option.reading;
    return std::tuple(ledger.objective_of(reading), reading.price_per_hour.value_or(HUGE_VAL), reading.devices,
                      by_room ? tightest(reading, ledger.spec()).share : seconds(reading.times.at(latency)));
  });
}

std::vector<Option> feasible_among(const std::vector<Option>& tried) {
  std::vector<Option> feasible;
  std::ranges::copy_if(tried, std::back_inserter(feasible), [](const Option& each) { return each.loss == Loss::none; });
  return feasible;
}

// An option that misses a limit hides no feasible one.
void draw_frontier(Plan& plan, std::vector<Option> options) {
  std::erase_if(options, [](const Option& option) { return !option.reading || !option.reading->runs(); });
  plan.by_price = !options.empty() && std::ranges::all_of(options, [](const Option& option) {
    return option.reading->price_per_hour.has_value();
  });
  const auto latency = [&](const Option& option) { return option.reading->times.at(plan.latency); };
  std::ranges::stable_sort(options, {}, [&](const Option& option) {
    return std::pair(plan.by_price ? *option.reading->price_per_hour : option.reading->devices, latency(option));
  });
  for (Option& option : options) {
    const auto beats_it = [&](const Option& cheaper) {
      return latency(cheaper) <= latency(option) && (cheaper.loss == Loss::none || option.loss != Loss::none);
    };
    if (std::ranges::none_of(plan.frontier, beats_it)) plan.frontier.push_back(std::move(option));
  }
}

// One that runs comes before one that does not, and then the one that passes its limits by least.
auto distance_of(const Option& option, const PlanSpec& spec) {
  const Reading& reading = *option.reading;
  return std::tuple(!reading.runs(), reading.memory > reading.capacity, tightest(reading, spec).share,
                    -reading.tokens_per_s);
}

const Option* closest_of(const std::vector<Option>& options, const PlanSpec& spec, const auto& counts) {
  const Option* closest = nullptr;
  for (const Option& option : options)
    if (option.reading && option.loss != Loss::none && counts(*option.reading) &&
        (!closest || distance_of(option, spec) < distance_of(*closest, spec)))
      closest = &option;
  return closest;
}

// What stops the nearest option that would have won or, with none such, what the winner has least of.
std::string binding_of(const std::vector<Option>& tried, const Reading& best, const Ledger& ledger) {
  const PlanSpec& spec = ledger.spec();
  const Option* rival = closest_of(
      tried, spec, [&](const Reading& reading) { return ledger.objective_of(reading) < ledger.objective_of(best); });
  if (rival && rival->loss == Loss::load) return "load";
  if (rival && rival->loss == Loss::memory) return "memory";
  if (rival && rival->loss == Loss::limit) return std::string(tightest(*rival->reading, spec).name);
  if (spec.minimize == Objective::step_time && (spec.devices || best.devices == spec.max_devices)) return "devices";
  if (spec.minimize == Objective::step_time || spec.devices || best.devices == 1) return "none";
  const bool is_timed = std::ranges::count(tried, Loss::limit, &Option::loss) > 0;
  if (spec.phase != Phase::serve) return is_timed ? "step_time" : "memory";
  if (is_timed) return std::string(tightest(best, spec).name);
  return std::ranges::count(tried, Loss::memory, &Option::loss) > 0 ? "memory" : "load";
}

SlowerKernels with_slower_kernels(const Plan& plan, int jobs) {
  Ledger ledger(plan.document, plan.spec, {jobs}, kernel_slowdown);
  SlowerKernels slower{ledger.confirm({plan.ranked.front().settings}).front()};
  if (slower.winner.loss == Loss::none) return slower;
  Ledger again(plan.document, plan.spec, {jobs}, kernel_slowdown);
  search(again);
  std::vector<Option> feasible = feasible_among(again.tried());
  sort_by_merit(feasible, ledger, plan.latency);
  if (!feasible.empty()) slower.best = feasible.front();
  return slower;
}

Metric latency_of(const PlanSpec& spec) {
  if (!spec.limits.empty()) return spec.limits.back().metric;
  return spec.phase == Phase::serve ? tpot_p99 : step_time;
}

Plan planned(const Document& document, const PlanOptions& options) {
  Plan plan{.spec = read_plan(document), .document = document.without("plan").without("sweep")};
  plan.latency = latency_of(plan.spec);
  Ledger ledger(plan.document, plan.spec, options);
  search(ledger);
  const std::vector<Option>& tried = ledger.tried();
  draw_frontier(plan, tried);
  plan.ranked = feasible_among(tried);
  sort_by_merit(plan.ranked, ledger, plan.latency);
  for (std::size_t place = most_ranked; place < plan.ranked.size(); ++place) {
    Option& behind = plan.rejected.emplace_back(plan.ranked[place]);
    behind.loss = Loss::outranked;
    behind.reason = fmt::format("feasible, in place {}", place + 1);
  }
  plan.ranked.resize(std::min(plan.ranked.size(), most_ranked));
  std::ranges::copy_if(tried, std::back_inserter(plan.rejected),
                       [](const Option& option) { return option.loss != Loss::none; });

  if (plan.ranked.empty()) {
    if (const Option* closest = closest_of(tried, plan.spec, [](const Reading&) { return true; }))
      plan.closest = *closest;
    return plan;
  }
  const Reading best = *plan.ranked.front().reading;
  for (Option& option : std::span(plan.ranked).subspan(1))
    option.near_tie = ledger.objective_of(*option.reading) <= near_tie * ledger.objective_of(best);
  plan.binding = binding_of(tried, best, ledger);
  plan.slower = with_slower_kernels(plan, options.jobs);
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

}  // namespace streamsim
