// The rewrites that stacks ship, and their gains against published pairs of runs.
#include <gmock/gmock.h>

#include "scenario/document.h"
#include "study/compare/compare.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

using ::testing::Contains;
using ::testing::Key;

TEST(FusedCollectives, JoinAGatherAndAScatterWithTheirMatmuls) {
  const auto placed = placed_on(simulate(qwen_scenario(
      {"model.layers=1", "parallel.sequence_parallel=true", "schedule.rewrites={fused_collectives: true}"})));
  EXPECT_THAT(placed, Contains(Key("layer0.mlp_gather+gate_up")));
  EXPECT_THAT(placed, Contains(Key("layer0.down+mlp_reduce")));
}

TEST(FusedCollectives, TakeOperatorsThatStateTheirSizes) {
  const Result result = run_graph(
      "{ops: [{name: g, op: all_gather, bytes: 8 MB}, {name: p, op: matmul, m: 4096, n: 1024, k: 1024, inputs: [g]}, "
      "{name: q, op: matmul, m: 4096, n: 1024, k: 1024}, {name: y, op: all_reduce, inputs: [q]}]}",
      {"cluster.devices=2", "schedule.rewrites={fused_collectives: true}"});
  EXPECT_EQ(result.totals.kernels, 2);
}

TEST(FusedCollectives, AProgramThatNamesAGatherOnItsOwnStillRuns) {
  const Result result = run_graph(
      "{inputs: {x: {shape: [64, 64]}, w: {shape: [64, 64]}}, ops: [{name: g, op: all_gather, inputs: [x]}, "
      "{name: y, op: matmul, inputs: [g, w]}, {name: z, op: matmul, inputs: [y, w]}, {name: r, op: all_reduce, inputs: "
      "[z]}]}",
      {"cluster.devices=2",
       "schedule.program=[{rewrites: {fused_collectives: true}}, {run: g, stream: s}, {run: y, stream: s}, {run: z+r, "
       "stream: s}]"});
  EXPECT_EQ(result.totals.kernels, 3);
}

TEST(FusedNorms, TakeTwoKernelsFromEachLayerAndOneFromTheHead) {
  const Result plain = simulate(qwen_scenario({"model.layers=4", "schedule.policy=serial"}));
  const Result fused =
      simulate(qwen_scenario({"model.layers=4", "schedule={policy: serial, rewrites: {fused_norms: true}}"}));
  EXPECT_EQ(plain.totals.kernels - fused.totals.kernels, 2 * 4 + 1);
  EXPECT_EQ(plain.memory.weights, fused.memory.weights);
  EXPECT_LT(fused.makespan(), plain.makespan());
}

TEST(FusedNorms, LeaveANormThatTheAllReduceCouldNotDo) {
  for (const std::string term : {"{name: z, op: matmul, inputs: [y, w]}", "{name: z, op: neg, inputs: [large]}"})
    EXPECT_THAT(refusal(graph_scenario(
                    "{inputs: {x: {shape: [1, 64]}, w: {shape: [64, 64]}, large: {shape: [512, 64]}}, ops: [{name: y, "
                    "op: all_reduce, inputs: [x]}, " +
                        term + ", {name: s, op: add, inputs: [z, y]}, {name: n, op: rms_norm, inputs: [s]}]}",
                    {"cluster.devices=2", "schedule.rewrites={fused_norms: true}"})),
                ::testing::HasSubstr("fused_norms needs"));
}

TEST(FusedCollectives, AreNoWayAroundAnOverride) {
  const Comparison found = compare(qwen_scenario({"workload.scope=layer", "timing.operators.all_reduce={time: 5 ms}"}));
  EXPECT_GE(found.multi.makespan(), microseconds(2 * 5000));
}

Result moe_training(const std::string& parallel, const std::string& workload, const std::string& rewrites) {
  return simulate(
      qwen_scenario({"model={extends: qwen3-30b-a3b, layers: 8}", "parallel=" + parallel,
                     "workload={phase: train, tokens: 4096, " + workload + "}", "schedule.rewrites=" + rewrites}));
}

TEST(PairedPasses, HideAllToAllsInEverySchedule) {
  for (const auto& [parallel, workload] : {std::pair{"{ep: 16}", "batch: 128"},
                                           {"{ep: 16}", "batch: 32, micro_batch: 2"},
                                           {"{ep: 16, pp: 2}", "batch: 512"},
                                           {"{ep: 16, pp: 2, vpp: 2}", "batch: 512"},
                                           {"{ep: 16, pp: 4, pipeline: dualpipe}", "batch: 512"}}) {
    const Result apart = moe_training(parallel, workload, "{}");
    const Result paired = moe_training(parallel, workload, "{paired_passes: true}");
    EXPECT_LT(paired.breakdown.exposed_by_channel.at(Channel::expert),
              apart.breakdown.exposed_by_channel.at(Channel::expert).scaled(0.6))
        << parallel;
    EXPECT_LT(paired.makespan(), apart.makespan()) << parallel;
    EXPECT_NEAR(paired.totals.flops / apart.totals.flops, 1, 0.3) << parallel;
  }
}

TEST(PairedPasses, AreDualPipesOwn) {
  const Result result = simulate(
      qwen_scenario({"model={extends: qwen3-30b-a3b, layers: 4}", "parallel={ep: 16, pp: 2, pipeline: dualpipe}",
                     "workload={phase: train, tokens: 4096, batch: 256}"}));
  EXPECT_TRUE(result.outcome.rewrites.paired_passes);
}

TEST(OneLayer, GainsWhatTheWholeModelDoes) {
  const Settings split{"schedule.overlap=[split_batch]"};
  Settings layer = split;
  layer.emplace_back("workload.scope=layer");
  EXPECT_NEAR(compare(qwen_scenario(layer)).speedup(), compare(qwen_scenario(split)).speedup(), 0.03);
  EXPECT_NEAR(compare(qwen_scenario({"workload.scope=layer"})).speedup(), compare(qwen_scenario()).speedup(), 0.03);
}

TEST(Ranges, AreWiderWhereLessWasMeasured) {
  const auto width = [](const Settings& settings) {
    const Result result = simulate(qwen_scenario(settings));
    EXPECT_LT(result.range.low, seconds(result.makespan()));
    return result.range.high / result.range.low;
  };
  EXPECT_LT(width({}), width({"cluster.device=h100-sxm-datasheet"}));
  EXPECT_LT(width({}), width({"precision={weights: int4}"}));
  const Range exact = run_timed("a; b a").range;
  EXPECT_EQ(exact.low, exact.high);
}

TEST(Ranges, SetTheDigits) {
  EXPECT_DOUBLE_EQ((Range{300, 390}).rounded(341.8), 340);
  EXPECT_DOUBLE_EQ((Range{330, 354}).rounded(341.8), 342);
  EXPECT_EQ(speedup_text(1.3217, {1.231, 1.419}), "1.32x (1.23 to 1.42)");
}

struct PublishedGain {
  std::string scenario;
  std::string rewrites;
  double percent;
};

std::string tokenweave(int tp, int tokens) {
  return "{cluster: {device: h100-sxm}, model: llama-3.1-70b, software: {extends: vllm, all_reduce: multimem, "
         "cuda_graphs: none}, "
         "parallel: {tp: " +
         std::to_string(tp) + "}, workload: {phase: prefill, tokens: " + std::to_string(tokens) + "}}";
}

std::string gather_and_gemm(int rows, int k, int n, const std::string& more = "") {
  return "{cluster: {device: h100-sxm, devices: 8}, " + more + "graph: {inputs: {x: {shape: [" +
         std::to_string(rows / 8) + ", " + std::to_string(k) + "]}, w: {shape: [" + std::to_string(k) + ", " +
         std::to_string(n) +
         "], weight: true}}, ops: [{name: g, op: all_gather, inputs: [x]}, {name: y, op: matmul, inputs: [g, w]}]}}";
}

std::string sglang_experts(const std::string& workload) {
  return "{cluster: {device: h100-sxm}, model: {extends: deepseek-v3, experts: {count: 288}}, software: {extends: "
         "sglang, dispatcher: "
         "deepep}, parallel: {dp: 32, ep: 32}, workload: " +
         workload + "}";
}

// From microsoft/tokenweave, bytedance/flux, meta-pytorch/kraken, and the SGLang team's post on large-scale expert
// parallelism.
TEST(PublishedGains, AreMetWithinSevenPoints) {
  const std::string halves = "{split_batch: 2, fused_norms: true, comm_sms: 8}";
  const std::string async_tp = "{chunks: 8, backend: copy_engine}";
  const std::vector<PublishedGain> gains{
      {tokenweave(8, 1024), halves, 16.2},
      {tokenweave(8, 8192), halves, 27.3},
      {tokenweave(4, 4096), halves, 12.7},
      {gather_and_gemm(4096, 8192, 7168), "{fused_collectives: true}", 28.8},
      {gather_and_gemm(32768, 8192, 7168), "{fused_collectives: true}", 17.4},
      {gather_and_gemm(1024, 4096, 6656, "software: pytorch, "), async_tp, -48.8},
      {gather_and_gemm(4096, 4096, 6656, "software: pytorch, "), async_tp, 12.9},
      {sglang_experts("{phase: prefill, batch: 64, tokens: 4096}"), "{split_batch: 2}", 31}};
  double points = 0;
  for (const auto& [scenario, rewrites, percent] : gains) {
    const double gain =
        100 * (compare(Document::from_text(scenario, {"schedule.rewrites=" + rewrites}).scenario()).speedup() - 1);
    EXPECT_GT(gain * percent, 0) << scenario << " gains " << gain;
    points += std::abs(gain - percent) / static_cast<double>(gains.size());
  }
  EXPECT_LT(points, 7);
}

}  // namespace
}  // namespace streamsim::testing
