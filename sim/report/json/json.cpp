#include "report/json/json.h"

#include "report/fusion.h"
#include "report/json/json_operators.h"
#include "report/lanes.h"
#include "report/replay.h"
#include "report/serving.h"

namespace streamsim {
namespace {

constexpr int format_version = 1;
void write_figures(JsonWriter& json, const Result& result) {
  json.key("makespan_s").value(result.makespan());
  json.key("serial_makespan_s").value(result.serial_makespan);
  json.key("lower_bound_s").value(result.lower_bound);
  json.key("gap").value(result.gap());
  if (result.throughput) {
    json.key("tokens_per_s").value(result.throughput->tokens_per_s);
    json.key("mfu").value(result.throughput->mfu);
  }
  if (result.training) json.key("bubble_s").value(result.training->bubble);
  if (result.price_per_hour) json.key("price_per_hour").value(*result.price_per_hour);
  json.key("breakdown").object(lines, [&] {
    json.key("compute_s").value(result.breakdown.compute);
    json.key("comm_s").value(result.breakdown.comm);
    json.key("overlapped_s").value(result.breakdown.overlapped);
    json.key("exposed_comm_s").value(result.breakdown.exposed_comm);
    if (result.model)
      json.key("exposed_by_group_s").object(one_line, [&] {
        for (const std::string_view group : group_names) json.key(group).value(exposed_in(result.breakdown, group));
      });
    json.key("idle_s").value(result.breakdown.idle);
  });
  json.key("totals").object(lines, [&] {
    json.key("kernels").value(result.totals.kernels);
    json.key("flops").value(result.totals.flops);
    json.key("hbm_bytes").value(result.totals.hbm_bytes);
    json.key("loop_reorders").value(result.totals.loop_reorders);
  });
}

void write_schedule(JsonWriter& json, const Result& result) {
  json.object(lines, [&] {
    json.key("policy").value(name_of(result.outcome.policy));
    json.key("allowed_rewrites").value(allowed_rewrites(result));
    json.key("rewrites").value(applied_rewrites(result));
    write_rewrites(json.key("rewrite_settings"), result.outcome.rewrites);
    json.key("streams").value(result.syncs.streams);
    json.key("records").value(result.syncs.records);
    json.key("waits").value(result.syncs.waits);
    json.key("barriers").value(result.syncs.barriers);
  });
}

void write_memory_keys(JsonWriter& json, const MemoryUse& memory) {
  json.key("rank").value(memory.rank);
  json.key("weights_bytes").value(memory.weights);
  json.key("kv_cache_bytes").value(memory.kv_cache);
  json.key("activations_bytes").value(memory.activations);
  json.key("workspace_bytes").value(memory.workspace);
  json.key("gradients_bytes").value(memory.gradients);
  json.key("optimizer_bytes").value(memory.optimizer);
  json.key("peak_bytes").value(memory.peak());
  json.key("capacity_bytes").value(memory.capacity);
  json.key("headroom_bytes").value(memory.headroom());
  json.key("fits").boolean(memory.fits());
}

void write_memory(JsonWriter& json, const Result& result) {
  json.object(lines, [&] {
    write_memory_keys(json, result.memory);
    if (result.largest_batch) json.key("largest_batch").value(*result.largest_batch);
    if (!result.training) return;
    json.key("stages").array(lines, [&] {
      for (const MemoryUse& stage : result.training->stages)
        json.object(one_line, [&] { write_memory_keys(json, stage); });
    });
  });
}

void write_training(JsonWriter& json, const Result& result, int devices) {
  const TrainingFacts& training = *result.training;
  json.object(lines, [&] {
    json.key("tokens_per_s_per_device").value(result.throughput->tokens_per_s / devices);
    json.key("model_flops").value(training.model_flops);
    if (training.days) json.key("days").value(*training.days);
    if (training.price) json.key("price").value(*training.price);
  });
}

void write_model(JsonWriter& json, const ModelFacts& model) {
  json.object(lines, [&] {
    json.key("parameters").value(model.parameters);
    json.key("active_parameters").value(model.active_parameters);
    json.key("kv_bytes_per_token").value(model.kv_bytes_per_token);
    json.key("state_bytes").value(model.state_bytes);
  });
}

}  // namespace

void write_result(JsonWriter& json, const Scenario& scenario, const Result& result, Detail detail) {
  json.object(lines, [&] {
    json.key("version").value(format_version);
    json.key("name").value(scenario.name);
    if (result.serving) {
      json.key("makespan_s").value(result.makespan());
      if (result.price_per_hour) json.key("price_per_hour").value(*result.price_per_hour);
      write_serving(json.key("serving"), *std::get<ModelStep>(scenario.source).serving, *result.serving);
    } else {
      write_figures(json, result);
      write_fusion(json, scenario, result, detail);
      write_schedule(json.key("schedule"), result);
    }
    if (result.replay) write_replay(json, *result.replay);
    if (result.lanes) write_lanes(json.key("dataflow"), *result.lanes);
    write_memory(json.key("memory"), result);
    if (result.training) write_training(json.key("training"), result, scenario.cluster.devices);
    if (result.model) write_model(json.key("model"), *result.model);
    json.key("warnings").value(result.warnings, lines);
    if (detail == Detail::summary || result.serving) return;
    write_every_operator(json, result);
  });
}

std::string json_report(const Scenario& scenario, const Result& result, Detail detail) {
  JsonWriter json;
  write_result(json, scenario, result, detail);
  return std::move(json).finish();
}

std::string json_report(const Scenario& scenario, const Comparison& comparison, Detail detail) {
  JsonWriter json;
  json.object(lines, [&] {
    write_result(json.key("single"), scenario, comparison.single, detail);
    write_result(json.key("multi"), scenario, comparison.multi, detail);
    json.key("speedup").value(comparison.speedup());
    if (comparison.break_even_slowdown) json.key("break_even_slowdown").value(*comparison.break_even_slowdown);
    json.key("candidates").array(lines, [&] {
      for (const Candidate& candidate : comparison.multi.candidates) {
        json.object(one_line, [&] {
          json.key("name").value(candidate.name);
          json.key("makespan_s").value(candidate.makespan);
          json.key("fits").boolean(candidate.fits);
        });
      }
    });
  });
  return std::move(json).finish();
}

std::string json_report(const Verdict& verdict) {
  JsonWriter json;
  json.object(lines, [&] {
    json.key("safe").boolean(verdict.safe());
    json.key("hazards").value(verdict.hazards, lines);
    json.key("redundant").value(verdict.redundant, lines);
  });
  return std::move(json).finish();
}

}  // namespace streamsim
