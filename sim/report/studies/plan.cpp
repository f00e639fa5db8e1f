#include "report/studies/plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/text/layout.h"

namespace streamsim {
namespace {

std::string times_text(const Performance& performance, const PlanSpec& spec) {
  Words parts;
  for (const LimitedTime metric : shown_metrics(spec))
    parts.push_back(fmt::format("{} {}", time_label(metric), to_text(performance.times.at(metric))));
  return join(parts);
}

std::string summary_of(const Option& option) {
  return fmt::format("{} ({})", cost_text(option.hardware), layout_text(option.settings));
}

std::string outcome_text(const Plan& plan) {
  const std::string times = times_text(*plan.ranked.front().performance, plan.spec);
  const int spares = plan.spec.spare_replicas;
  if (spares == 0) return fmt::format("It gives: {}.", times);
  return fmt::format("With {} of each pool lost, it still gives: {}.", counted(spares, "replica"), times);
}

// The requests that the winner cannot take.
std::string reach_text(const Option& best, const ModelSpec& model) {
  const Performance& performance = *best.performance;
  if (best.layouts.empty() || !model.max_positions) return "";
  std::string text;
  if (performance.completed < performance.submitted)
    text += fmt::format(" It serves {} of {}, and is sized for those alone: the others pass the model's {} positions.",
                        with_commas(performance.completed), counted(performance.submitted, "request"),
                        with_commas(*model.max_positions));
  const std::int64_t held =
      std::min(performance.load.cache_tokens.front(), performance.load.cache_tokens.at(best.layouts.size() - 1));
  if (held < *model.max_positions)
    text += fmt::format(" The longest request that its cache holds is {}, of the model's {}.", counted(held, "token"),
                        with_commas(*model.max_positions));
  return text;
}

std::string pooled_text(const Plan& plan) {
  const auto pooled = std::ranges::find_if(plan.ranked, &Option::is_pooled);
  if (pooled == plan.ranked.end()) return "No deployment with one pool is feasible.";
  return fmt::format("The best with one pool is {}.", summary_of(*pooled));
}

std::string binding_text(const Plan& plan) {
  if (plan.binding == "none") return "No limit binds.";
  if (plan.binding == "devices") return "The number of devices binds.";
  const std::string rival =
      plan.rival ? fmt::format(" On {}: {}.", cost_text(plan.rival->hardware), spelt_out(plan.rival->reason)) : "";
  if (plan.binding == "load") return "The load binds: cheaper options fall behind the arrivals." + rival;
  if (plan.binding == "front_end")
    return "The front end binds, and not the devices: each replica's API server takes one request at a time. With "
           "more API servers, lower software.frontend_time." +
           rival;
  const Performance& best = *plan.ranked.front().performance;
  for (const Limit& limit : plan.spec.limits)
    if (limited_time_names.at(limit.metric) == plan.binding)
      return fmt::format("The limit on {} binds, and the best uses {} of it.{}", time_label(limit.metric),
                         percent(share(best.times.at(limit.metric), limit.most)), rival);
  if (plan.spec.phase == Phase::serve)
    return "Memory binds: fewer devices cannot hold the weights and the cache of the longest request." + rival;
  return fmt::format("Memory binds; the best uses {} of a device's {}.", to_text(best.memory), to_text(best.capacity));
}

std::string slower_text(const Plan& plan) {
  const SlowerKernels& slower = *plan.slower;
  const std::string start =
      fmt::format("Margin: the prediction's range allows for steps {:.0f}% slower.", 100 * (slower.scale - 1));
  if (slower.winner.is_feasible())
    return fmt::format("{} The best still holds then, with {}.", start,
                       times_text(*slower.winner.performance, plan.spec));
  return fmt::format("{} The best fails then: {}. {}.", start, spelt_out(slower.winner.reason),
                     slower.best ? "The safe choice is " + summary_of(*slower.best) : "Nothing is feasible then");
}

std::string saving_text(const Saving& saving, const PlanSpec& spec) {
  const std::string change =
      saving.change == Saving::fp8_cache
          ? "an fp8 cache"
          : fmt::format("speculative decoding, if {} tokens are drafted and each is accepted {:.0f}% of the time",
                        assumed_draft.depth, 100 * assumed_draft.acceptance);
  if (!saving.best) return fmt::format("No saving was found with {}.", change);
  Option option = *saving.best;
  std::erase_if(option.settings, [&](const Setting& setting) {
    return std::ranges::count(saving.settings, setting.key, &Setting::key) > 0;
  });
  if (spec.minimize == Objective::step_time)
    return fmt::format("With {}, a step would take {} ({}).", change, to_text(option.performance->times[step_time]),
                       layout_text(option.settings));
  return fmt::format("With {}, it would take only {}.", change, summary_of(option));
}

}  // namespace

// Those that are limited and, of serving, one for each of the first token and the later ones.
std::set<LimitedTime> shown_metrics(const PlanSpec& spec) {
  if (spec.phase != Phase::serve) return {step_time};
  std::set<LimitedTime> metrics;
  for (const Limit& limit : spec.limits) metrics.insert(limit.metric);
  if (!spec.tpot_limit()) metrics.insert(tpot_p99);
  if (!spec.ttft_limit()) metrics.insert(ttft_p99);
  return metrics;
}

std::string limits_text(const PlanSpec& spec) {
  Words limits;
  for (const Limit& limit : spec.limits)
    limits.push_back(fmt::format("{} within {}", time_label(limit.metric), to_text(limit.most)));
  if (spec.spare_replicas > 0) limits.push_back(counted(spec.spare_replicas, "spare replica") + " in each pool");
  limits.push_back(spec.devices && *spec.devices <= spec.max_devices
                       ? counted(*spec.devices, "device")
                       : "at most " + counted(spec.max_devices, "device"));
  return join(limits);
}

std::string question_of(const PlanSpec& spec) {
  constexpr std::array aims{"the fewest devices", "the lowest price", "the shortest step"};
  return fmt::format("Plan for {}: {}.", aims.at(static_cast<std::size_t>(spec.minimize)), limits_text(spec));
}

std::string answer_of(const Plan& plan) {
  if (plan.ranked.empty()) return "Nothing is feasible.";
  const Option& best = plan.ranked.front();
  const bool is_timed = plan.spec.minimize == Objective::step_time;
  return fmt::format("Best: {}{}.", cost_text(best.hardware),
                     is_timed ? fmt::format(", {} a step", to_text(best.performance->times[step_time])) : "");
}

Words remarks_on(const Plan& plan) {
  if (plan.closest)
    return {fmt::format("The closest is {}: {}.", summary_of(*plan.closest), spelt_out(plan.closest->reason))};
  if (plan.ranked.empty()) return {};
  const Scenario winner = plan.document.with_values(plan.ranked.front().settings).scenario();
  const Option& best = plan.ranked.front();
  Words remarks{deployment_text(winner) + " " + outcome_text(plan) + reach_text(best, model_step(winner).model),
                binding_text(plan), slower_text(plan)};
  if (!plan.slower->first_token.empty()) remarks.back() += " " + spelt_out(plan.slower->first_token);
  if (best.layouts.size() > 1 && !plan.document.find("workload.pools")) remarks.push_back(pooled_text(plan));
  for (const std::string& warning : best.warnings) remarks.push_back("Warning: " + warning);
  return remarks;
}

Words unusable_devices_of(const Plan& plan) {
  Words sentences;
  for (const Option& option : plan.unusable) {
    const Setting& type = *std::ranges::find(option.settings, "cluster.device", &Setting::key);
    const std::string nearest = option.performance ? fmt::format(". The closest is {}", summary_of(option)) : "";
    sentences.push_back(fmt::format("Nothing is feasible on {}{}: {}.", device_label(settings_text({type})), nearest,
                                    spelt_out(option.reason)));
  }
  return sentences;
}

Words savings_of(const Plan& plan) {
  Words sentences;
  for (const Saving& saving : plan.savings) sentences.push_back(saving_text(saving, plan.spec));
  return sentences;
}

}  // namespace streamsim
