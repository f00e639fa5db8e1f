#include "support/observed.h"

#include <algorithm>
#include <tuple>

#include "core/text.h"
#include "frontends/common/read_schedule.h"
#include "frontends/model/spec/read_model.h"
#include "frontends/model/spec/read_model_step.h"
#include "frontends/model/summary/model_summary.h"
#include "scenario/document.h"
#include "scenario/simulate.h"

namespace streamsim::testing {
namespace {

std::string name_in_sums(std::string name, Pass pass) {
  std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
  return pass == Pass::recompute ? "again." + name : name;
}

void sum_operators(const Job& job, Observed& seen) {
  for (TaskId task = 0; task < job.graph->size(); ++task) {
    const Operator& op = job.graph->op(task);
    const Pass pass = job.graph->call(task).pass;
    const auto* fused = std::get_if<FusedMatmul>(&op.sizes);
    const Transfer* transfer = fused ? &fused->transfer : std::get_if<Transfer>(&op.sizes);
    const auto* experts = std::get_if<Experts>(&op.sizes);
    double ranks = 0;
    for (const Participant& participant : job.participants(task))
      ranks += job.folding->ranks()[participant.rank].stands_for;
    const double flops = job.cost(task, job.participants(task).front()).work.total_mma_ops();
    if (flops == 0 && !transfer) continue;
    Words names = split(op.label(), '+');  // of a product and the collective that is fused with it
    if (op.kind == OpKind::all_gather_matmul) std::ranges::reverse(names);
    if (flops > 0) seen.flops[name_in_sums(names.front(), pass)] += ranks * flops;
    if (transfer) seen.bytes[name_in_sums(names.back(), pass)] += ranks * transfer->bytes.real();
    if (experts)
      seen.routed += ranks * static_cast<double>(experts->tokens * experts->top_k) /
                     static_cast<double>(experts->ep * experts->moe_tp);
  }
}

void sum_buffers(const Workload& workload, Observed& seen) {
  std::set<std::tuple<Rank, int, std::string_view, std::int64_t>> known;
  for (const Call& call : workload.calls) {
    const Graph& block = workload.blocks[call.block];
    for (const Buffer& buffer : block.buffers) {
      const bool is_weight = buffer.storage == Storage::weight && call.pass == Pass::forward;
      const bool is_cache = buffer.storage == Storage::kv_cache || buffer.storage == Storage::state;
      if (!is_weight && !is_cache && buffer.storage != Storage::optimizer) continue;
      const Ranks& ranks = workload.placements[block.operators.front().placement].ranks();
      if (!known.emplace(ranks.front(), call.repeat, buffer.name, buffer.elements).second) continue;
      const auto copies = static_cast<double>(ranks.size());
      if (!is_cache)
        (is_weight ? seen.weights : seen.optimizer_numbers) += static_cast<double>(buffer.elements) * copies;
      if (is_weight || is_cache) (is_weight ? seen.weight_bytes : seen.cache_bytes) += buffer.bytes.real() * copies;
    }
  }
}

}  // namespace

Observed observe(const std::string& scenario) try {
  const Result result = simulate(Document::from_text(scenario).scenario());
  Observed seen{.makespan_s = seconds(result.makespan()),
                .mfu = model_summary(result).throughput ? model_summary(result).throughput->mfu : 0,
                .model_flops = model_summary(result).training ? model_summary(result).training->model_flops : 0,
                .parameters = static_cast<double>(model_summary(result).model.parameters),
                .peak_bytes = result.memory.peak().real(),
                .activation_bytes = result.memory.activations.real(),
                .warnings = result.warnings};
  sum_operators(result.outcome.job, seen);
  sum_buffers(result.outcome.job.graph->workload(), seen);
  return seen;
} catch (const std::runtime_error& error) {
  return {.refusal = error.what()};
}

std::set<std::string> choices_in_the_schema() {
  std::set<std::string> choices;
  const auto add = [&](const Key& key) {
    if (key.form.words.empty()) choices.emplace(key.name);
    for (const std::string_view word : key.form.words) choices.insert(std::string(key.name) + ": " + std::string(word));
  };
  keys::parallel.for_each_key(add);
  keys::rewrites.for_each_key(add);
  choices.erase("across_layers");  // it is for one layer, and the laws are of whole models
  add(*keys::model.find("mixers"));
  add(*keys::model.find("feed_forwards"));
  add(*keys::workload.find("recompute"));
  return choices;
}

}  // namespace streamsim::testing
