#include "config/syntax/emit.h"
#include "report/json/json.h"
#include "report/studies/plan.h"

namespace streamsim {
namespace {

// With a document, it has its scenario too.
void write_brief(JsonWriter& json, const Option& option, const PlanSpec& spec, const Document* document = nullptr) {
  json.object(one_line, [&] {
    write_settings(json.key("settings"), option.settings);
    if (option.rejection != RejectReason::none) {
      json.key("cause").value(reject_reason_names.at(static_cast<std::size_t>(option.rejection)));
      json.key("reason").value(option.reason);
    }
    write_figures(json, option, spec);
    if (document) json.key("scenario").literal(document->with_values(option.settings).to_json());
    if (!option.launch.empty()) json.key("launch").value(option.launch);
  });
}

void write_whole(JsonWriter& json, const Option* option, const Plan& plan) {
  if (!option) return json.literal("null");
  json.object(lines, [&] {
    write_figures(json, *option, plan.spec);
    write_settings(json.key("settings"), option->settings);
    if (option->rejection == RejectReason::none)
      json.key("near_tie").boolean(option->near_tie);
    else
      json.key("reason").value(option->reason);
    json.key("scenario").literal(plan.document.with_values(option->settings).to_json());
    json.key("launch").value(option->launch, lines);
    json.key("result").literal(option->description);
  });
}

void write_wholes(JsonWriter& json, const std::vector<Option>& options, const Plan& plan) {
  json.array(lines, [&] {
    for (const Option& option : options) write_whole(json, &option, plan);
  });
}

void write_slower(JsonWriter& json, const Plan& plan) {
  if (!plan.slower) return json.literal("null");
  const SlowerKernels& slower = *plan.slower;
  const bool holds = slower.winner.rejection == RejectReason::none;
  json.object(lines, [&] {
    json.key("scale").value(slower.scale);
    json.key("holds").boolean(holds);
    write_brief(json.key("winner"), slower.winner, plan.spec);
    if (holds || slower.best)
      write_brief(json.key("best"), holds ? slower.winner : *slower.best, plan.spec, &plan.document);
    else
      json.key("best").literal("null");
  });
}

void write_saving(JsonWriter& json, const Saving& saving, const PlanSpec& spec) {
  json.object(lines, [&] {
    json.key("change").value(spelled(saving.change, saving_names));
    write_settings(json.key("settings"), saving.settings);
    if (saving.best)
      write_brief(json.key("best"), *saving.best, spec);
    else
      json.key("best").literal("null");
  });
}

void write_plan(JsonWriter& json, const Plan& plan) {
  const auto write_briefs = [&](const std::vector<Option>& options) {
    json.array(lines, [&] {
      for (const Option& option : options) write_brief(json, option, plan.spec);
    });
  };
  json.object(lines, [&] {
    json.key("version").value(1);
    json.key("minimize").value(objective_names.at(static_cast<std::size_t>(plan.spec.minimize)));
    write_whole(json.key("best"), plan.ranked.empty() ? nullptr : plan.ranked.data(), plan);
    write_whole(json.key("closest"), plan.closest ? &*plan.closest : nullptr, plan);
    if (plan.ranked.empty())
      json.key("binding").literal("null");
    else
      json.key("binding").value(plan.binding);
    write_slower(json.key("slower_kernels"), plan);
    json.key("savings").array(lines, [&] {
      for (const Saving& saving : plan.savings) write_saving(json, saving, plan.spec);
    });
    json.key("warnings").value(plan.warnings, lines);
    write_wholes(json.key("by_device"), plan.by_device, plan);
    write_wholes(json.key("ranked"), plan.ranked, plan);
    json.key("frontier");
    write_briefs(plan.frontier);
    json.key("rejected");
    write_briefs(plan.rejected);
  });
}

}  // namespace

void write_settings(JsonWriter& json, const Combination& settings) {
  Node map{.kind = Node::Kind::map};
  for (const Setting& setting : settings) map.put(setting.key, setting.value);
  json.literal(to_json(map));
}

void write_figures(JsonWriter& json, const Option& option, const PlanSpec& spec) {
  if (!option.hardware.kinds.empty()) json.key("devices").value(option.hardware.devices());
  if (const std::optional<double> price = option.hardware.price_per_hour()) json.key("price_per_hour").value(*price);
  for (LimitedTime metric = 0; metric < limited_time_names.size(); ++metric)
    if (option.performance && (spec.phase == Phase::serve) != (metric == step_time))
      json.key(std::string(limited_time_names.at(metric)) + "_s").value(option.performance->times.at(metric));
}

std::string describe_option(const Scenario& scenario, const RunResult& result) {
  JsonWriter json;
  json.array(one_line, [&] { write_result(json, scenario, result, Detail::summary); });
  const std::string list = std::move(json).finish();  // only the list around it puts a result on one line
  return list.substr(1, list.rfind(']') - 1);
}

std::string json_report(const Plan& plan) {
  JsonWriter json;
  write_plan(json, plan);
  return std::move(json).finish();
}

std::string json_report(const std::vector<PlanPoint>& points) {
  JsonWriter json;
  const auto write_point = [&](const PlanPoint& point) {
    write_settings(json.key("settings"), point.settings);
    if (point.plan)
      write_plan(json.key("result"), *point.plan);
    else
      json.key("error").value(full_text(point.error));
  };
  json.object(lines, [&] {
    json.key("points").array(lines, [&] {
      for (const PlanPoint& point : points) json.object(lines, [&] { write_point(point); });
    });
  });
  return std::move(json).finish();
}

}  // namespace streamsim
