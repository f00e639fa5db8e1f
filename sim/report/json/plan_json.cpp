#include "config/syntax/emit.h"
#include "report/json/json.h"
#include "report/studies/plan.h"

namespace streamsim {
namespace {

void write_reading(JsonWriter& json, const Reading& reading, const PlanSpec& spec) {
  json.key("devices").value(reading.devices);
  if (reading.price_per_hour) json.key("price_per_hour").value(*reading.price_per_hour);
  for (Metric metric = 0; metric < metric_names.size(); ++metric)
    if ((spec.phase == Phase::serve) != (metric == step_time))
      json.key(std::string(metric_names.at(metric)) + "_s").value(reading.times.at(metric));
}

void write_brief(JsonWriter& json, const Option& option, const PlanSpec& spec) {
  json.object(one_line, [&] {
    write_plan_settings(json.key("settings"), option.settings);
    if (option.loss != Loss::none) {
      json.key("cause").value(loss_names.at(static_cast<std::size_t>(option.loss)));
      json.key("reason").value(option.reason);
    }
    if (option.reading) write_reading(json, *option.reading, spec);
  });
}

void write_whole(JsonWriter& json, const Option* option, const Plan& plan) {
  if (!option) return json.literal("null");
  json.object(lines, [&] {
    write_reading(json, *option->reading, plan.spec);
    write_plan_settings(json.key("settings"), option->settings);
    if (option->loss == Loss::none)
      json.key("near_tie").boolean(option->near_tie);
    else
      json.key("reason").value(option->reason);
    json.key("scenario").literal(plan.document.with_values(option->settings).to_json());
    json.key("result").literal(option->result);
  });
}

void write_slower(JsonWriter& json, const Plan& plan) {
  if (!plan.slower) return json.literal("null");
  const SlowerKernels& slower = *plan.slower;
  const bool holds = slower.winner.loss == Loss::none;
  json.object(lines, [&] {
    json.key("scale").value(kernel_slowdown);
    json.key("holds").boolean(holds);
    write_brief(json.key("winner"), slower.winner, plan.spec);
    if (holds || slower.best)
      write_brief(json.key("best"), holds ? slower.winner : *slower.best, plan.spec);
    else
      json.key("best").literal("null");
  });
}

}  // namespace

void write_plan_settings(JsonWriter& json, const Combination& settings) {
  Node map{.kind = Node::Kind::map};
  for (const Setting& setting : settings) map.put(setting.key, setting.value);
  json.literal(to_json(map));
}

std::string describe_result(const Scenario& scenario, const Result& result) {
  JsonWriter json;
  json.array(one_line, [&] { write_result(json, scenario, result, Detail::summary); });
  const std::string list = std::move(json).finish();  // only the list around it puts a result on one line
  return list.substr(1, list.rfind(']') - 1);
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
    json.key("ranked").array(lines, [&] {
      for (const Option& option : plan.ranked) write_whole(json, &option, plan);
    });
    json.key("frontier");
    write_briefs(plan.frontier);
    json.key("rejected");
    write_briefs(plan.rejected);
  });
}

}  // namespace streamsim
