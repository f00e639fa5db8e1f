#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/layout.h"
#include "report/plan.h"
#include "scenario/emit.h"

namespace streamsim {
namespace {

std::string cost_text(const Reading& reading) {
  const std::string devices = counted(reading.devices, "device");
  return reading.price_per_hour ? fmt::format("{} at {} an hour", devices, dollars(*reading.price_per_hour)) : devices;
}

// Those that are limited and, of serving, one for each of the first token and the later ones.
std::set<Metric> shown_metrics(const PlanSpec& spec) {
  if (spec.phase != Phase::serve) return {step_time};
  std::set<Metric> metrics;
  for (const Limit& limit : spec.limits) metrics.insert(limit.metric);
  if (std::ranges::none_of(metrics, is_tpot)) metrics.insert(tpot_p99);
  if (std::ranges::all_of(metrics, is_tpot)) metrics.insert(ttft_p99);
  return metrics;
}

std::string times_text(const Reading& reading, const PlanSpec& spec) {
  Words parts;
  for (const Metric metric : shown_metrics(spec))
    parts.push_back(fmt::format("{} {}", metric_names.at(metric), to_text(reading.times.at(metric))));
  return join(parts);
}

// For places that give the count of devices already.
std::string layout_text(Combination settings) {
  std::erase_if(settings, [](const Setting& setting) { return setting.key == "cluster.devices"; });
  return settings_text(settings);
}

std::string summary_of(const Option& option, const PlanSpec& spec) {
  return fmt::format("{} ({}), with {}", cost_text(*option.reading), layout_text(option.settings),
                     times_text(*option.reading, spec));
}

std::string question_of(const PlanSpec& spec) {
  constexpr std::array aims{"the fewest devices", "the lowest price", "the shortest step"};
  Words limits;
  for (const Limit& limit : spec.limits)
    limits.push_back(fmt::format("{} within {}", metric_names.at(limit.metric), to_text(limit.most)));
  limits.push_back(spec.devices && *spec.devices <= spec.max_devices
                       ? counted(*spec.devices, "device")
                       : "at most " + counted(spec.max_devices, "device"));
  return fmt::format("Plan for {}: {}.", aims.at(static_cast<std::size_t>(spec.minimize)), join(limits));
}

std::string binding_text(const Plan& plan) {
  if (plan.binding == "none") return "No limit binds.";
  if (plan.binding == "devices") return "The number of devices binds.";
  if (plan.binding == "load") return "The load binds: cheaper options fall behind the arrivals.";
  const Reading& best = *plan.ranked.front().reading;
  for (const Limit& limit : plan.spec.limits)
    if (metric_names.at(limit.metric) == plan.binding)
      return fmt::format("The limit on {} binds: cheaper options miss it. The best uses {} of it.", plan.binding,
                         percent(share(best.times.at(limit.metric), limit.most)));
  return fmt::format("Memory binds; the best uses {} of a device's {}.", to_text(best.memory), to_text(best.capacity));
}

std::string slower_text(const Plan& plan) {
  const SlowerKernels& slower = *plan.slower;
  const std::string start = fmt::format("With kernels {:.0f}% slower", 100 * (kernel_slowdown - 1));
  if (slower.winner.loss == Loss::none)
    return fmt::format("{} it still holds, with {}.", start, times_text(*slower.winner.reading, plan.spec));
  return fmt::format(
      "{} it fails: {}. {}.", start, slower.winner.reason,
      slower.best ? "The best is then " + summary_of(*slower.best, plan.spec) : "Nothing is feasible then");
}

std::string table_of(const std::vector<Option>& options, const PlanSpec& spec,
                     const std::function<std::string(std::size_t)>& mark) {
  if (options.empty()) return "";
  const bool has_price =
      std::ranges::any_of(options, [](const Option& each) { return each.reading->price_per_hour.has_value(); });
  const std::set<Metric> metrics = shown_metrics(spec);
  const bool serves = spec.phase == Phase::serve;
  Words head{"", "devices"};
  if (has_price) head.emplace_back("an hour");
  for (const Metric metric : metrics) head.emplace_back(metric_names.at(metric));
  head.emplace_back("tokens/s");
  if (!serves) head.emplace_back("memory");
  Table table("l" + std::string(head.size() - 1, 'r') + "w");
  head.emplace_back("settings");
  table.add(head);
  for (std::size_t i = 0; i < options.size(); ++i) {
    const Reading& reading = *options[i].reading;
    Words row{mark(i), with_commas(reading.devices)};
    if (has_price) row.push_back(reading.price_per_hour ? dollars(*reading.price_per_hour) : "-");
    for (const Metric metric : metrics) row.push_back(to_text(reading.times.at(metric)));
    row.push_back(rounded(reading.tokens_per_s));
    if (!serves) row.push_back(to_text(reading.memory));
    row.push_back(layout_text(options[i].settings));
    table.add(row);
  }
  return table.text();
}

// A few of each cause: those that were simulated, and of those the last tried, which are the nearest to the answer.
std::string losers_of(const Plan& plan) {
  constexpr std::size_t shown = 3;
  constexpr std::array titles{"",           "Cannot run",   "Too many devices", "Too little memory",
                              "Overloaded", "Over a limit", "Outranked"};
  std::string text;
  for (std::size_t cause = titles.size(); cause-- > 1;) {
    std::vector<const Option*> losers;
    for (const Option& option : plan.rejected)
      if (option.loss == static_cast<Loss>(cause)) losers.push_back(&option);
    if (losers.empty()) continue;
    if (static_cast<Loss>(cause) != Loss::outranked) std::ranges::reverse(losers);
    std::ranges::stable_partition(losers, [](const Option* option) { return option->reading.has_value(); });
    text += fmt::format("{}{}: {}\n", margin, titles.at(cause), counted(std::ssize(losers), "option"));
    for (const Option* option : std::span(losers).first(std::min(shown, losers.size())))
      text += paragraph(fmt::format("{}: {}", settings_text(option->settings), option->reason), "    ");
  }
  return text;
}

}  // namespace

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

std::string text_report(const Plan& plan) {
  const PlanSpec& spec = plan.spec;
  std::string text = paragraph(question_of(spec), "");
  if (plan.ranked.empty()) {
    text += "\nNothing is feasible.\n";
    if (plan.closest)
      text += paragraph(fmt::format("The closest is {} ({}): {}.", cost_text(*plan.closest->reading),
                                    layout_text(plan.closest->settings), plan.closest->reason));
  } else {
    text += "\n" + paragraph(fmt::format("Best: {}.", summary_of(plan.ranked.front(), spec)), "") +
            paragraph(binding_text(plan)) + paragraph(slower_text(plan));
  }
  const bool has_ties = std::ranges::any_of(plan.ranked, &Option::near_tie);
  text += section(has_ties ? "Ranked (~ is within 3% of the best, too near to call)" : "Ranked",
                  table_of(plan.ranked, spec, [&](std::size_t i) {
                    return fmt::format("{}{}", i + 1, plan.ranked[i].near_tie ? " ~" : "");
                  }));
  if (plan.frontier.size() > 1)
    text += section(
        fmt::format("Frontier of {} against {}{}", plan.by_price ? "price" : "devices", metric_names.at(plan.latency),
                    spec.limits.empty() ? "" : " (x misses a limit)"),
        table_of(plan.frontier, spec, [&](std::size_t i) { return plan.frontier[i].loss == Loss::none ? "" : "x"; }));
  return text + section("Why the others lost (--json lists them all)", losers_of(plan));
}

}  // namespace streamsim
