#include "study/plan/read_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/key_forms.h"
#include "frontends/common/read_cluster.h"

namespace streamsim {
namespace {

Phase read_phase(const Document& document) {
  if (const Node* replay = document.find("replay"))
    refuse(*replay, "a trace has one layout, so a replay cannot be planned; a 'sweep' can try it on other clusters");
  const Node* phase = document.find("workload.phase");
  if (!phase) document.blame({"workload", "a plan needs a 'model', and a 'workload' with one 'phase'"});
  if (const Node* scope = document.find("workload.scope"); scope != nullptr && canonical(scope->text) == "layer")
    refuse(*scope, "a plan is for a whole model; leave out 'scope: layer'");
  return one_of<Phase>(phase_names)(*phase);
}

std::vector<Limit> read_limits(const Node& node, bool serves) {
  const Fields fields(node, keys::plan_limits);
  std::vector<Limit> limits;
  for (LimitedTime metric = 0; metric < limited_time_names.size(); ++metric) {
    const Node* value = fields.find(limited_time_names.at(metric));
    if (!value) continue;
    if (serves == (metric == step_time))
      throw InputError(value->key_where(),
                       serves ? "serving has no one 'step_time'; limit ttft_p99 or tpot_p99"
                              : fmt::format("{} needs 'phase: serve'; limit step_time", quote(value->key)));
    limits.push_back({metric, as_time(*value)});
    if (limits.back().most <= Time{}) refuse_value(*value, "above zero");
  }
  return limits;
}

void read_choices(const Fields& fields, const Document& document, PlanSpec& spec) {
  fields.read("vary", spec.vary, read_axes);
  if (const Node* types = fields.find("device_types")) {
    if (as_items(*types).empty()) refuse_value(*types, "one device or more, such as [h100-sxm, h200-sxm]");
    if (std::ranges::count(spec.vary, "cluster.device", &Axis::key) > 0)
      refuse(*types, "'vary' has cluster.device too; keep one of them");
    spec.vary.push_back({"cluster.device", {as_items(*types).begin(), as_items(*types).end()}});
  }
  std::erase_if(spec.vary, [&](const Axis& axis) {
    if (split(axis.key, '.').front() == "plan" || axis.key == "workload.phase")
      refuse(axis.values.front(), fmt::format("a plan cannot vary {}; a 'sweep' can", quote(axis.key)));
    if (document.find(axis.key))
      spec.pinned.push_back(axis.key);
    else if (axis.key == "cluster.device")
      spec.device_types = axis.values;
    return axis.key == "cluster.device" || document.find(axis.key) != nullptr;
  });
  constexpr std::size_t most = 256;
  if (combination_count(spec.vary) * std::max<std::size_t>(1, spec.device_types.size()) > most)
    refuse(fields.node(), fmt::format("'vary' and 'device_types' pass the limit of {} combinations", most));
}

std::optional<Time> tightest_of(const std::vector<Limit>& limits, bool of_later_tokens) {
  std::optional<Time> least;
  for (const Limit& limit : limits)
    if (is_tpot(limit.metric) == of_later_tokens) least = std::min(limit.most, least.value_or(limit.most));
  return least;
}

}  // namespace

std::optional<Time> PlanSpec::ttft_limit() const { return tightest_of(limits, false); }
std::optional<Time> PlanSpec::tpot_limit() const { return tightest_of(limits, true); }

// clang-format off
namespace keys {

constexpr Key plan_keys[] = {
  {"device_types", list(either(preset, device)), custom, "Devices to choose among", "`cluster.device`"},
  {"max_devices", count, into<&PlanSpec::max_devices, as_device_count>,
   "The most in all", "`cluster.devices`; else 1024 in training, and 64 otherwise"},
  {"limits", map(plan_limits), custom, "The longest times allowed"},
  {"minimize", choice(objective_names), into<&PlanSpec::minimize>, "What ranks the options. Serving has no `step_time`",
   "`step_time` for a step on a pinned `cluster.devices`; else `devices`"},
  {"spare_replicas", count, into<&PlanSpec::spare_replicas, Count{0, 1024}>,
   "In serving, the limits must hold with this many replicas of each pool lost"},
  {"vary", axes, custom,
   "Values to try, such as `precision: [bf16, fp8]`. Their combinations are [limited](limits.md)"}};
constexpr Section plan{"plan", plan_keys};

constexpr Key first_token(std::string_view name) { return {name, time, custom, "To the first token, in serving"}; }
constexpr Key later_token(std::string_view name) { return {name, time, custom, "For each later token, in serving"}; }
constexpr Key plan_limits_keys[] = {
  {"step_time", time, custom, "Of a step, outside serving"},
  first_token("ttft_mean"), first_token("ttft_p50"), first_token("ttft_p90"), first_token("ttft_p99"),
  later_token("tpot_mean"), later_token("tpot_p50"), later_token("tpot_p90"), later_token("tpot_p99")};
constexpr Section plan_limits{"limits", plan_limits_keys};

}  // namespace keys
// clang-format on

PlanSpec read_plan(const Document& document) {
  const Node nothing;
  const Node* section = document.find("plan");
  const Fields fields(section ? *section : nothing, keys::plan);
  PlanSpec spec{.phase = read_phase(document)};
  const bool serves = spec.phase == Phase::serve;
  if (const Node* devices = document.find("cluster.devices")) spec.devices = as_device_count(*devices);
  spec.max_devices = spec.devices.value_or(spec.phase == Phase::train ? 1024 : 64);
  if (spec.devices && !serves) spec.minimize = Objective::step_time;
  fields.fill(spec);
  if (serves && spec.minimize == Objective::step_time)
    refuse(fields.need("minimize"), "serving has no one 'step_time'; minimize devices or price");
  if (!serves && spec.spare_replicas > 0)
    refuse(fields.need("spare_replicas"), "'spare_replicas' needs 'phase: serve'");
  if (const Node* limits = fields.find("limits")) spec.limits = read_limits(*limits, serves);
  read_choices(fields, document, spec);
  return spec;
}

Words warnings_on(const PlanSpec& spec, const Document& document) {
  Words warnings;
  for (const std::string& key : spec.pinned)
    warnings.push_back(fmt::format("the scenario writes {}, so the plan does not vary it", key));
  if (document.find("workload.goals"))
    warnings.emplace_back("workload.goals only count goodput; a plan's limits go in plan.limits");
  return warnings;
}

}  // namespace streamsim
