#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "report/studies/plan.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

constexpr auto cause_texts = std::to_array<std::string_view>(
    {"", "cannot run", "with too many devices", "short of memory", "overloaded", "over a limit", "outranked"});

bool any_has_price(const std::vector<Option>& options) {
  return std::ranges::any_of(options, [](const Option& each) { return each.hardware.price_per_hour().has_value(); });
}

std::string price_text(const Option& option) {
  return option.hardware.price_per_hour() ? dollars(*option.hardware.price_per_hour()) : "-";
}

std::string table_of(const std::vector<Option>& options, const PlanSpec& spec,
                     const std::function<std::string(std::size_t)>& mark) {
  if (options.empty()) return "";
  const bool has_price = any_has_price(options);
  const std::set<LimitedTime> metrics = shown_metrics(spec);
  const bool serves = spec.phase == Phase::serve;
  Words head{"", "devices"};
  if (has_price) head.emplace_back("an hour");
  for (const LimitedTime metric : metrics) head.emplace_back(limited_time_names.at(metric));
  if (!serves) head.insert(head.end(), {"tokens/s", "memory"});
  Table table("ll" + std::string(head.size() - 2, 'r') + "w");
  head.emplace_back("settings");
  table.add(head);
  for (std::size_t i = 0; i < options.size(); ++i) {
    const Performance& performance = *options[i].performance;
    Words row{mark(i), hardware_text(options[i].hardware)};
    if (has_price) row.push_back(price_text(options[i]));
    for (const LimitedTime metric : metrics) row.push_back(to_text(performance.times.at(metric)));
    if (!serves) row.insert(row.end(), {rounded(performance.tokens_per_s), to_text(performance.memory)});
    row.push_back(layout_text(options[i].settings));
    table.add(row);
  }
  return table.text();
}

// Those that tell most: simulated ones before the others, and then the nearest in size to the best.
std::vector<Option> losers_to_show(const Plan& plan) {
  constexpr std::size_t most = 8;
  const auto size_of = [&](const Hardware& hardware) {
    return plan.by_price ? hardware.price_per_hour().value_or(0) : hardware.devices();
  };
  const Option* aim = plan.ranked.empty() ? (plan.closest ? &*plan.closest : nullptr) : plan.ranked.data();
  const double best = aim ? size_of(aim->hardware) : HUGE_VAL;
  std::vector<const Option*> losers;
  for (const Option& option : plan.rejected) losers.push_back(&option);
  std::ranges::stable_sort(losers, {}, [&](const Option* option) {
    const double size = size_of(option->hardware);
    return std::tuple(size > best, !option->performance, size > best ? size : -size);
  });
  losers.resize(std::min(most, losers.size()));
  std::ranges::sort(losers);  // back into the order of price
  std::vector<Option> shown;
  for (const Option* option : losers) shown.push_back(*option);
  return shown;
}

std::string losers_text(const Plan& plan) {
  const std::vector<Option> losers = losers_to_show(plan);
  if (losers.empty()) return "";
  const bool has_price = any_has_price(losers);
  Table table(has_price ? "lrw" : "lw");
  std::map<RejectReason, int> causes;
  for (const Option& option : losers) {
    Words row{hardware_text(option.hardware)};
    if (has_price) row.push_back(price_text(option));
    row.push_back(fmt::format("{}: {}", layout_text(option.settings), option.reason));
    table.add(row);
  }
  if (losers.size() == plan.rejected.size()) return table.text();
  for (const Option& option : plan.rejected) ++causes[option.rejection];
  Words counts;
  for (const auto& [cause, count] : causes) counts.push_back(fmt::format("{} {}", count, spelled(cause, cause_texts)));
  return table.text() + paragraph(fmt::format("--json lists all {}: {}.", plan.rejected.size(), join(counts)));
}

// A command line is never wrapped or cut, so that it can be pasted.
std::string launch_text(const Option& option) {
  std::string text;
  for (const std::string& line : option.launch) text += fmt::format("{}{}\n", margin, printable(line));
  return text;
}

std::string choices_text(const Plan& plan) {
  const PlanSpec& spec = plan.spec;
  const bool has_ties = std::ranges::any_of(plan.ranked, &Option::near_tie);
  std::string text = section(has_ties ? "Ranked (~ is within 3% of the best, too near to call)" : "Ranked",
                             table_of(plan.ranked, spec, [&](std::size_t i) {
                               return fmt::format("{}{}", i + 1, plan.ranked[i].near_tie ? " ~" : "");
                             }));
  std::string kinds = table_of(plan.by_device, spec, [](std::size_t) { return ""; });
  for (const std::string& sentence : unusable_devices_of(plan)) kinds += paragraph(sentence);
  if (spec.device_types.size() > 1) text += section("The best on each kind of device", kinds);
  if (plan.frontier.size() > 1)
    text += section(
        fmt::format("Frontier of {} against {}{}", plan.by_price ? "price" : "devices", time_label(plan.latency),
                    spec.limits.empty() ? "" : "; x misses a limit"),
        table_of(plan.frontier, spec, [&](std::size_t i) { return plan.frontier[i].is_feasible() ? "" : "x"; }));
  return text + section("Why the others lost, cheapest first", losers_text(plan));
}

}  // namespace

std::string terms_text(std::string_view text) {
  Table table("lw");
  const auto terms = terms_in(text);
  for (const auto& [term, meaning] : terms) table.add({term, meaning});
  return section("Terms", terms.empty() ? "" : table.text());
}

std::string text_report(const Plan& plan) {
  std::string text = paragraph(question_of(plan.spec), "");
  text += "\n" + paragraph(answer_of(plan), "");
  for (const std::string& remark : remarks_on(plan)) text += paragraph(remark);
  std::string savings;
  for (const std::string& saving : savings_of(plan)) savings += paragraph(saving);
  std::string launch = plan.ranked.empty() ? "" : section("To launch it", launch_text(plan.ranked.front()));
  if (plan.slower && plan.slower->best) launch += section("To launch the safe choice", launch_text(*plan.slower->best));
  const std::string choices = choices_text(plan);
  return text + section("What would save more", savings) + launch + choices + terms_text(choices);
}

std::string text_report(const std::vector<PlanPoint>& points) {
  Words parts;
  for (const PlanPoint& point : points)
    parts.push_back(fmt::format("== {} ==\n{}", printable(settings_text(point.settings)),
                                point.plan ? text_report(*point.plan) : full_text(point.error) + "\n"));
  return join(parts, "\n");
}

}  // namespace streamsim
