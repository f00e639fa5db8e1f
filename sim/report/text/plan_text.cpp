#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/studies/plan.h"
#include "report/studies/plan_words.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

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
    text += section(
        fmt::format("Frontier of {} against {}{}", plan.by_price ? "price" : "devices", metric_names.at(plan.latency),
                    spec.limits.empty() ? "" : " (x misses a limit)"),
        table_of(plan.frontier, spec, [&](std::size_t i) { return plan.frontier[i].loss == Loss::none ? "" : "x"; }));
  return text + section("Why the others lost (--json lists them all)", losers_of(plan));
}

}  // namespace streamsim
