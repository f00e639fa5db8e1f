#include "report/studies/plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/syntax/emit.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

std::string cost_text(const Performance& performance) {
  const std::string devices = counted(performance.devices, "device");
  return performance.price_per_hour ? fmt::format("{} at {} an hour", devices, dollars(*performance.price_per_hour))
                                    : devices;
}

std::string times_text(const Performance& performance, const PlanSpec& spec) {
  Words parts;
  for (const LimitedTime metric : shown_metrics(spec))
    parts.push_back(fmt::format("{} {}", limited_time_names.at(metric), to_text(performance.times.at(metric))));
  return join(parts);
}

std::string summary_of(const Option& option, const PlanSpec& spec) {
  return fmt::format("{} ({}), with {}", cost_text(*option.performance), layout_text(option.settings),
                     times_text(*option.performance, spec));
}

std::string binding_text(const Plan& plan) {
  if (plan.binding == "none") return "No limit binds.";
  if (plan.binding == "devices") return "The number of devices binds.";
  if (plan.binding == "load") return "The load binds: cheaper options fall behind the arrivals.";
  const Performance& best = *plan.ranked.front().performance;
  for (const Limit& limit : plan.spec.limits)
    if (limited_time_names.at(limit.metric) == plan.binding)
      return fmt::format("The limit on {} binds: cheaper options miss it. The best uses {} of it.", plan.binding,
                         percent(share(best.times.at(limit.metric), limit.most)));
  return fmt::format("Memory binds; the best uses {} of a device's {}.", to_text(best.memory), to_text(best.capacity));
}

std::string slower_text(const Plan& plan) {
  const SlowerKernels& slower = *plan.slower;
  const std::string start = fmt::format("With kernels {:.0f}% slower", 100 * (kernel_slowdown - 1));
  if (slower.winner.rejection == RejectReason::none)
    return fmt::format("{} it still holds, with {}.", start, times_text(*slower.winner.performance, plan.spec));
  return fmt::format(
      "{} it fails: {}. {}.", start, slower.winner.reason,
      slower.best ? "The best is then " + summary_of(*slower.best, plan.spec) : "Nothing is feasible then");
}

}  // namespace

// Those that are limited and, of serving, one for each of the first token and the later ones.
std::set<LimitedTime> shown_metrics(const PlanSpec& spec) {
  if (spec.phase != Phase::serve) return {step_time};
  std::set<LimitedTime> metrics;
  for (const Limit& limit : spec.limits) metrics.insert(limit.metric);
  if (std::ranges::none_of(metrics, is_tpot)) metrics.insert(tpot_p99);
  if (std::ranges::all_of(metrics, is_tpot)) metrics.insert(ttft_p99);
  return metrics;
}

// For places that give the count of devices already.
std::string layout_text(Combination settings) {
  std::erase_if(settings, [](const Setting& setting) { return setting.key == "cluster.devices"; });
  return settings_text(settings);
}

std::string question_of(const PlanSpec& spec) {
  constexpr std::array aims{"the fewest devices", "the lowest price", "the shortest step"};
  Words limits;
  for (const Limit& limit : spec.limits)
    limits.push_back(fmt::format("{} within {}", limited_time_names.at(limit.metric), to_text(limit.most)));
  limits.push_back(spec.devices && *spec.devices <= spec.max_devices
                       ? counted(*spec.devices, "device")
                       : "at most " + counted(spec.max_devices, "device"));
  return fmt::format("Plan for {}: {}.", aims.at(static_cast<std::size_t>(spec.minimize)), join(limits));
}

std::string settings_text(const Combination& settings) {
  Words parts;
  for (const auto& [key, value] : settings) {
    Words steps = split(key, '.');
    std::erase_if(steps, [&, last = steps.back()](const std::string& step) {
      return step != last && (step == "cluster" || step == "workload" || step == "parallel" || step == "pools");
    });
    const Node* name = &value;
    if (steps.back() == "device") {
      steps.pop_back();
      for (const std::string_view label : {"extends", "name"})
        if (value.find(label)) name = value.find(label);
    }
    if (name->text != "true") steps.push_back(name->is_scalar() ? name->text : to_inline(*name));
    parts.push_back(join(steps, " "));
  }
  return parts.empty() ? "as written" : join(parts);
}

std::string answer_of(const Plan& plan) {
  return plan.ranked.empty() ? "Nothing is feasible."
                             : fmt::format("Best: {}.", summary_of(plan.ranked.front(), plan.spec));
}

Words remarks_on(const Plan& plan) {
  if (!plan.ranked.empty()) return {binding_text(plan), slower_text(plan)};
  if (!plan.closest) return {};
  return {fmt::format("The closest is {} ({}): {}.", cost_text(*plan.closest->performance),
                      layout_text(plan.closest->settings), plan.closest->reason)};
}

}  // namespace streamsim
