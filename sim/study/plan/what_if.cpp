#include "study/plan/what_if.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/format.h"

namespace streamsim {
namespace {

std::optional<Option> best_of(Evaluator evaluator, double to_beat, const Words& layouts) {
  if (evaluator.spec().phase == Phase::serve)
    search_best_serving(evaluator, to_beat, layouts);
  else
    search_steps(evaluator);
  if (evaluator.best().value_or(HUGE_VAL) >= to_beat) return std::nullopt;
  Option best = *evaluator.leader();
  evaluator.complete(best);
  return best;
}

// A format that is one word must become a map, to take a further key.
Setting fp8_cache_on(const Document& document, const Precision& precision) {
  const Node* written = document.find("precision");
  if (!written || written->is_map()) return setting_of("precision.kv_cache", "fp8");
  Node map = written->derived(Node::Kind::map);
  for (const auto& [key, dtype] :
       {std::pair{"weights", precision.weights}, {"activations", precision.activations}, {"kv_cache", DType::fp8}})
    map.put(key, written->derived(Node::Kind::scalar, std::string(name_of(dtype))));
  return {"precision", std::move(map)};
}

std::vector<Saving> open_changes(const Document& winner) {
  const Scenario scenario = winner.scenario();
  const ModelStep& step = model_step(scenario);
  const bool serves = step.workload.phase == Phase::serve;
  std::vector<Saving> changes;
  if ((serves || step.workload.phase == Phase::decode) && !winner.find("precision.kv_cache") &&
      !is_narrow(step.precision.kv_cache))
    changes.push_back({Saving::fp8_cache, {fp8_cache_on(winner, step.precision)}});
  if (serves && !winner.find("workload.draft"))
    changes.push_back({Saving::drafting,
                       {setting_of("workload.draft.depth", assumed_draft.depth),
                        setting_of("workload.draft.acceptance", fmt::format("{}", assumed_draft.acceptance))}});
  return changes;
}

// Keeps the winner's own values of plan.vary.
PlanSpec changed(PlanSpec spec, const Option& winner, const Combination& change) {
  for (Axis& axis : spec.vary) axis.values = {std::ranges::find(winner.settings, axis.key, &Setting::key)->value};
  for (const Setting& setting : change) {
    std::erase_if(spec.vary, [&](const Axis& axis) { return axis.key == setting.key; });
    spec.vary.push_back({setting.key, {setting.value}});
  }
  return spec;
}

// Slower steps do not cover this range, most of which is doubt about queues. It is that of the mean, and a percentile
// is taken to be off by the same factor.
std::string first_token_doubt(const Performance& performance, const PlanSpec& spec) {
  Words passed;
  for (const Limit& limit : spec.limits) {
    const Time high = from_seconds(performance.first_token_slow_end * seconds(performance.times.at(limit.metric)));
    if (limit.metric != step_time && !is_tpot(limit.metric) && high > limit.most)
      passed.push_back(fmt::format("{} may reach {}, over {}", limited_time_names.at(limit.metric), to_text(high),
                                   to_text(limit.most)));
  }
  if (passed.empty()) return "";
  return fmt::format("The first token's own range is wider, up to {:.1f} times the prediction: {}. Measure it first.",
                     performance.first_token_slow_end, join(passed, "; "));
}

}  // namespace

SlowerKernels with_slower_kernels(const Option& winner, const Evaluator& evaluator) {
  const double scale = winner.performance->slow_end;
  const Evaluator slowed = evaluator.variant(evaluator.spec(), scale);
  SlowerKernels slower{scale, Evaluator(slowed).confirm({winner.settings}).front()};
  slower.winner.launch = winner.launch;
  slower.first_token = first_token_doubt(*winner.performance, evaluator.spec());
  if (!slower.winner.is_feasible()) slower.best = best_of(slowed, HUGE_VAL, {});
  return slower;
}

std::vector<Saving> savings_on(const Option& winner, const std::vector<const Option*>& rivals,
                               const Evaluator& evaluator) {
  constexpr std::size_t most_layouts = 2;  // each must have its steps simulated afresh
  const PlanSpec& spec = evaluator.spec();
  const bool may_shrink = !spec.devices && (winner.performance->devices > 1 || !rivals.empty());
  if (spec.minimize != Objective::step_time && !may_shrink) return {};
  Words layouts = winner.layouts;
  for (const Option* rival : rivals)
    for (const std::string& layout : rival->layouts)
      if (layouts.size() < most_layouts && std::ranges::count(layouts, layout) == 0) layouts.push_back(layout);
  std::vector<Saving> savings = open_changes(evaluator.with(winner.settings));
  for (Saving& saving : savings)
    saving.best = best_of(evaluator.variant(changed(spec, winner, saving.settings)),
                          evaluator.objective_of(*winner.performance), layouts);
  return savings;
}

}  // namespace streamsim
