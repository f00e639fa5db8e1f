#include "study/fit_software/probes.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/axes.h"
#include "frontends/model/spec/model_step.h"

namespace streamsim::fitting {
namespace {

struct Change {
  int tp = 1;
  Words settings;
  std::string benchmark;
};

int wider(int tp) { return std::max(2 * tp, std::min(8, 4 * tp)); }

Change load_of(int tp, std::int64_t clients, std::int64_t input_tokens) {
  constexpr int output_tokens = 128;
  const std::int64_t count = std::max<std::int64_t>(8, 4 * clients);
  return {tp,
          {fmt::format("workload.requests={{count: {}, input_tokens: {}, output_tokens: {}, concurrency: {}}}", count,
                       input_tokens, output_tokens, clients)},
          fmt::format("--dataset-name random --random-input-len {} --random-output-len {} --ignore-eos "
                      "--max-concurrency {} --num-prompts {}",
                      input_tokens, output_tokens, clients, count)};
}

std::vector<Change> changes_of_server(const ModelStep& step) {
  const std::int64_t longest = std::min<std::int64_t>(16384, step.model.max_positions.value_or(limits::size) / 2);
  const PoolSpec& pool = step.serving->pools.back();
  const std::int64_t ranks = std::int64_t{pool.replicas} * pool.parallel.dp;
  const int tp = step.parallel.tp;
  std::vector<Change> changes{load_of(tp, 1, 128), load_of(tp, 128 * ranks, 128), load_of(tp, 8 * ranks, longest)};
  if (step.serving->pools.size() > 1) return changes;
  changes.push_back(load_of(wider(tp), 64 * ranks, std::min<std::int64_t>(2048, longest)));
  changes.push_back(load_of(tp > 1 ? tp / 2 : 2, 1, 128));
  return changes;
}

std::vector<Change> changes_of_step(const ModelStep& step) {
  const WorkloadSpec& work = step.workload;
  const int tp = step.parallel.tp;
  const bool decodes = work.phase == Phase::decode;
  const std::int64_t length = decodes ? std::max<std::int64_t>(work.context, 512) : work.tokens;
  const std::string_view key = decodes ? "context" : "tokens";
  const std::int64_t longer = std::min(4 * length, step.model.max_positions.value_or(limits::size) - (decodes ? 1 : 0));
  std::vector<Change> changes{{tp, {fmt::format("workload.{}={}", key, longer)}},
                              {tp, {fmt::format("workload.{}={}", key, ceil_div(length, 4))}},
                              {wider(tp)}};
  if (tp > 1) changes.push_back({tp / 2});
  if (work.phase != Phase::train) changes.push_back({tp, {fmt::format("workload.batch={}", 8 * work.batch)}});
  return changes;
}

}  // namespace

std::vector<Probe> probes_near(const MeasuredRun& run, const Scenario& scenario) {
  const ModelStep* step = find_model_step(scenario);
  if (step == nullptr) return {};
  const ParallelSpec& parallel = step->parallel;
  std::vector<MeasuredValue> keys{{"makespan_s", 1}};
  if (step->serving) keys = {{"serving.tpot_s.mean", 1}, {"serving.ttft_s.mean", 1}};
  std::vector<Probe> probes;
  for (auto& [tp, settings, benchmark] : step->serving ? changes_of_server(*step) : changes_of_step(*step)) {
    if (tp != parallel.tp) {
      settings.push_back(fmt::format("parallel.tp={}", tp));
      if (run.document.find("cluster.devices"))
        settings.push_back(fmt::format("cluster.devices={}", scenario.cluster.devices / parallel.tp * tp));
    }
    probes.push_back(
        {{.id = run.id, .document = run.document.with(settings), .measured = keys}, {run.id, settings, benchmark}});
  }
  return probes;
}

}  // namespace streamsim::fitting
