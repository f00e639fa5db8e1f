#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/studies/plan.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

std::string table_of(const std::vector<Option>& options, const PlanSpec& spec,
                     const std::function<std::string(std::size_t)>& mark) {
  if (options.empty()) return "";
  const bool has_price =
      std::ranges::any_of(options, [](const Option& each) { return each.performance->price_per_hour.has_value(); });
  const std::set<LimitedTime> metrics = shown_metrics(spec);
  const bool serves = spec.phase == Phase::serve;
  Words head{"", "devices"};
  if (has_price) head.emplace_back("an hour");
  for (const LimitedTime metric : metrics) head.emplace_back(limited_time_names.at(metric));
  head.emplace_back("tokens/s");
  if (!serves) head.emplace_back("memory");
  Table table("l" + std::string(head.size() - 1, 'r') + "w");
  head.emplace_back("settings");
  table.add(head);
  for (std::size_t i = 0; i < options.size(); ++i) {
    const Performance& performance = *options[i].performance;
    Words row{mark(i), with_commas(performance.devices)};
    if (has_price) row.push_back(performance.price_per_hour ? dollars(*performance.price_per_hour) : "-");
    for (const LimitedTime metric : metrics) row.push_back(to_text(performance.times.at(metric)));
    row.push_back(rounded(performance.tokens_per_s));
    if (!serves) row.push_back(to_text(performance.memory));
    row.push_back(layout_text(options[i].settings));
    table.add(row);
  }
  return table.text();
}

// A few of each cause: those that were simulated, and of those the last tried, which are the nearest to the answer.
std::string rejections_of(const Plan& plan) {
  constexpr std::size_t shown = 3;
  constexpr std::array titles{"",           "Cannot run",   "Too many devices", "Too little memory",
                              "Overloaded", "Over a limit", "Outranked"};
  std::string text;
  for (std::size_t cause = titles.size(); cause-- > 1;) {
    std::vector<const Option*> rejected;
    for (const Option& option : plan.rejected)
      if (option.rejection == static_cast<RejectReason>(cause)) rejected.push_back(&option);
    if (rejected.empty()) continue;
    if (static_cast<RejectReason>(cause) != RejectReason::outranked) std::ranges::reverse(rejected);
    std::ranges::stable_partition(rejected, [](const Option* option) { return option->performance.has_value(); });
    text += fmt::format("{}{}: {}\n", margin, titles.at(cause), counted(std::ssize(rejected), "option"));
    for (const Option* option : std::span(rejected).first(std::min(shown, rejected.size())))
      text += paragraph(fmt::format("{}: {}", settings_text(option->settings), option->reason), "    ");
  }
  return text;
}

}  // namespace

std::string text_report(const Plan& plan) {
  const PlanSpec& spec = plan.spec;
  std::string text = paragraph(question_of(spec), "");
  text += "\n" + paragraph(answer_of(plan), "");
  for (const std::string& remark : remarks_on(plan)) text += paragraph(remark);
  const bool has_ties = std::ranges::any_of(plan.ranked, &Option::near_tie);
  text += section(has_ties ? "Ranked (~ is within 3% of the best, too near to call)" : "Ranked",
                  table_of(plan.ranked, spec, [&](std::size_t i) {
                    return fmt::format("{}{}", i + 1, plan.ranked[i].near_tie ? " ~" : "");
                  }));
  if (plan.frontier.size() > 1)
    text += section(fmt::format("Frontier of {} against {}{}", plan.by_price ? "price" : "devices",
                                limited_time_names.at(plan.latency), spec.limits.empty() ? "" : " (x misses a limit)"),
                    table_of(plan.frontier, spec, [&](std::size_t i) {
                      return plan.frontier[i].rejection == RejectReason::none ? "" : "x";
                    }));
  return text + section("Why the others lost (--json lists them all)", rejections_of(plan));
}

std::string text_report(const std::vector<PlanPoint>& points) {
  Words parts;
  for (const PlanPoint& point : points)
    parts.push_back(fmt::format("== {} ==\n{}", printable(settings_text(point.settings)),
                                point.plan ? text_report(*point.plan) : full_text(point.error) + "\n"));
  return join(parts, "\n");
}

}  // namespace streamsim
