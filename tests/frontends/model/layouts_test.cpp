#include <gmock/gmock.h>

#include "frontends/model/layers/feed_forward.h"
#include "frontends/model/summary/model_summary.h"
#include "study/compare/compare.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

using ::testing::HasSubstr;

const std::string dense = "model={layers: 4, hidden: 256, heads: 8, kv_heads: 4, ffn: 512, vocab: 1024}";
const std::string sparse =
    "model={layers: 2, hidden: 256, heads: 8, vocab: 1024, experts: {count: 16, top_k: 2, ffn: 128, shared_ffn: 128}}";

Result step_of(const std::string& model, const std::string& parallel, Settings more = {}) {
  more.insert(more.begin(),
              {model, "parallel=" + parallel, "workload={phase: prefill, batch: 8, tokens: 64, routing: balanced}"});
  return simulate(qwen_scenario(more));
}

// Over every rank, of the operators whose names hold `part`.
double cluster_ops(const Result& result, const std::string& part) {
  const Job& job = result.outcome.job;
  double total = 0;
  for (TaskId task = 0; task < job.graph->size(); ++task)
    for (const Participant& participant : job.participants(task))
      if (job.graph->name(task).find(part) != std::string::npos)
        total += job.cost(task, participant).work.total_mma_ops() * job.folding->ranks()[participant.rank].stands_for;
  return total;
}

TEST(Layouts, ShardTheArithmeticWithoutChangingIt) {
  const double whole = cluster_ops(step_of(dense, "{}"), "layer");
  for (const std::string parallel :
       {"{tp: 4}", "{tp: 2, dp: 3}", "{tp: 2, sequence_parallel: true}", "{tp: 2, dp: 2, mlp_tp: 4, lm_head_tp: 4}",
        "{tp: 4, mlp_tp: 2, lm_head_tp: 1}", "{pp: 3, tp: 2}", "{cp: 2, cp_exchange: all_to_all}", "{cp: 4, tp: 2}"})
    EXPECT_DOUBLE_EQ(cluster_ops(step_of(dense, parallel), "layer"), whole) << parallel;
  const double experts = cluster_ops(step_of(sparse, "{}"), "layer");
  for (const std::string parallel :
       {"{tp: 4}", "{tp: 4, ep: 4}", "{dp: 8, ep: 8}", "{tp: 2, dp: 4, ep: 4, moe_tp: 2}", "{tp: 2, dp: 2, moe_tp: 4}"})
    EXPECT_DOUBLE_EQ(cluster_ops(step_of(sparse, parallel), "experts"), cluster_ops(step_of(sparse, "{}"), "experts"))
        << parallel;
  EXPECT_DOUBLE_EQ(cluster_ops(step_of(sparse, "{dp: 8, ep: 8}"), "layer"), experts);
}

TEST(Layouts, FoldingChangesNothing) {
  for (const std::string parallel :
       {"{tp: 2, cp: 2, pp: 2, dp: 3}", "{tp: 2, dp: 6, ep: 4, moe_tp: 1, lm_head_tp: 4}"}) {
    const Scenario scenario =
        qwen_scenario({sparse, "parallel=" + parallel, "workload={phase: prefill, batch: 7, tokens: 512}",
                       "cluster.stragglers=[{rank: 5, slowdown: 2}]"});
    EXPECT_NEAR(share(simulate(scenario, {.fold = false}).makespan(), simulate(scenario).makespan()), 1, 1e-6)
        << parallel;
  }
}

TEST(Layouts, AStragglerSlowsOnlyKernels) {
  const Result even = step_of(dense, "{tp: 2, dp: 4}", {"software.cuda_graphs=all"});
  const Result slow =
      step_of(dense, "{tp: 2, dp: 4}", {"software.cuda_graphs=all", "cluster.stragglers=[{rank: 5, slowdown: 2}]"});
  EXPECT_EQ(slow.makespan(), even.makespan() + even.breakdown.compute);
  EXPECT_EQ(slow.outcome.job.folding->ranks().size(), 3);
}

TEST(Layouts, AShortBatchEndsSooner) {
  const Result uneven = step_of(dense, "{dp: 3}");
  EXPECT_EQ(uneven.makespan(), step_of(dense, "{}", {"workload.batch=3"}).makespan());
  EXPECT_EQ(placed_on(uneven, 2).at("lm_head").end_us,
            placed_on(step_of(dense, "{}", {"workload.batch=2"})).at("lm_head").end_us);
}

TEST(Layouts, StagesHoldTheirOwnLayersAndWaitForEachOther) {
  const Result result =
      step_of(dense, "{pp: 2, stage_layers: [1, 3]}", {"workload={phase: decode, batch: 1, context: 9}"});
  EXPECT_EQ(result.memory.rank, 1);
  EXPECT_EQ(result.memory.kv_cache.count, 3 * 10 * 2 * 4 * 32 * 2);
  EXPECT_GE(placed_on(result, 1).at("layer1.attn_norm").start_us, placed_on(result, 0).at("stage0.send").end_us);
}

TEST(Layouts, ImpossibleOnesNameTheRuleAndANearOne) {
  const auto refused = [](const std::string& model, const std::string& parallel) {
    return refusal(qwen_scenario({model, "parallel=" + parallel}));
  };
  EXPECT_THAT(refused(sparse, "{dp: 10, ep: 5}"),
              HasSubstr("parallel.ep: ep 5 must divide the 16 experts; ep 2 works"));
  EXPECT_THAT(refused(dense, "{dp: 2, ep: 2}"), HasSubstr("needs a model with experts"));
  EXPECT_THAT(refused(dense, "{pp: 5}"), HasSubstr("pp 4 works"));
  EXPECT_THAT(refused("model=nemotron-h-56b", "{cp: 2}"), HasSubstr("cp 1 works"));
}

TEST(Experts, ATokenGoesOnceToEachNode) {
  // Two of 4 experts lie on one of 2 nodes a third of the time.
  EXPECT_DOUBLE_EQ(domains_reached({.count = 4, .top_k = 2}, 2), 5.0 / 3);
  EXPECT_NEAR(domains_reached({.count = 256, .top_k = 8, .groups = 8, .top_groups = 4}, 8), 3.63, 0.01);
  const Result result = step_of(sparse, "{dp: 16, ep: 16}", {"workload.batch=16"});
  EXPECT_NEAR(placed_on(result).at("layer0.dispatch").cost.work.read.real(), 64 * 512 * (2 - 7.0 / 15), 1);
}

TEST(Experts, ADecodeReadsOnlyThoseInUse) {
  const Result result = simulate(qwen_scenario({"model=mixtral-8x7b", "parallel={}", "workload={phase: decode}"}));
  EXPECT_NEAR(result.totals.hbm_bytes.real() / (2.0 * model_summary(result).model.active_parameters), 1, 0.02);
}

TEST(Experts, SkewSlowsTheStep) {
  const Settings large{"workload.tokens=8192"};
  EXPECT_GT(step_of(sparse, "{dp: 8, ep: 8}", {large[0], "workload.routing=power_law_1.2"}).makespan(),
            step_of(sparse, "{dp: 8, ep: 8}", large).makespan());
}

TEST(Experts, TwoBatchesPayInPrefillAndNotInASmallDecode) {
  const auto compared = [](const std::string& workload) {
    return compare(qwen_scenario(
        {"model=deepseek-v3", "parallel={dp: 32, ep: 32}", "schedule.overlap=split_batch", "workload=" + workload}));
  };
  EXPECT_GT(compared("{phase: prefill, batch: 128, tokens: 4096}").speedup(), 1.15);
  EXPECT_EQ(compared("{phase: decode, batch: 128, context: 2048}").multi.outcome.rewrites.split_batch, 1);
}

}  // namespace
}  // namespace streamsim::testing
