#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <string>

#include "frontends/model/summary/model_summary.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

// Four layers of 16 experts on 4 ranks. A rank's 512 tokens make 1,024 rows: 256 for each of its 4 experts.
Scenario small_experts(Settings more) {
  more.insert(more.begin(), {"model={layers: 4, hidden: 256, heads: 4, vocab: 128}",
                             "model.experts={count: 16, top_k: 2, ffn: 128, shared_ffn: 64}", "parallel={dp: 4, ep: 4}",
                             "workload={phase: train, batch: 4, tokens: 512, routing: balanced}",
                             "schedule.overlap=none", "software={extends: megatron}"});
  return qwen_scenario(more);
}

Result train_experts(const Settings& more = {}) { return simulate(small_experts(more)); }

Cost cost_in_layer(const Result& result, const std::string& name) {
  return placed_on(result).at("m0.layer1." + name).cost;
}

constexpr std::int64_t routed_bytes = std::int64_t{1024} * 256 * 2;

TEST(ExpertTraining, EachExpertHasItsOwnProductsForwardAndBackward) {
  const Result result = train_experts();
  for (const std::string pass : {"", "_grad", "_wgrad"}) {
    EXPECT_EQ(cost_in_layer(result, "experts_up" + pass).work.total_mma_ops(), 2.0 * 1024 * 256 * 256) << pass;
    EXPECT_EQ(cost_in_layer(result, "experts_down" + pass).work.total_mma_ops(), 2.0 * 1024 * 128 * 256) << pass;
  }
  EXPECT_EQ(cost_in_layer(result, "experts_up").work.read.count, routed_bytes + 4 * 256 * 256 * 2);
  EXPECT_EQ(cost_in_layer(result, "experts_up_wgrad").work.update.count, 4 * 256 * 256 * 4);
}

TEST(ExpertTraining, APlainAllToAllPermutesTheRowsOnBothSides) {
  const Result result = train_experts();
  EXPECT_EQ(cost_in_layer(result, "permute").work.write.count, routed_bytes);
  EXPECT_EQ(cost_in_layer(result, "dispatch").work.read.count, routed_bytes);
  EXPECT_EQ(cost_in_layer(result, "experts_permute").work.traffic().count, 2 * routed_bytes);
  EXPECT_EQ(cost_in_layer(result, "experts_unpermute_grad").work.traffic().count, 2 * routed_bytes);
  EXPECT_FALSE(placed_on(train_experts({"model.experts.count=4"})).contains("m0.layer1.experts_permute"));
}

// A token misses a rank's 4 experts with a chance of 12/16 * 11/15, so 4 * 512 * 0.45 = 921.6 tokens arrive.
TEST(ExpertTraining, DeepEpSendsATokenOnceAndItIsCopiedWhereItArrives) {
  const Result result = train_experts({"software.dispatcher=deepep"});
  EXPECT_FALSE(placed_on(result).contains("m0.layer1.permute"));
  EXPECT_EQ(cost_in_layer(result, "experts_permute").work.read.count, 922 * 256 * 2);
  EXPECT_EQ(cost_in_layer(result, "experts_permute").work.write.count, routed_bytes);
}

TEST(ExpertTraining, Fp8RowsTravelWideAndAreNarrowedBothWaysRound) {
  const Result result = train_experts({"precision=fp8"});
  EXPECT_EQ(cost_in_layer(result, "dispatch").work.read.count, routed_bytes);
  EXPECT_EQ(cost_in_layer(result, "experts_up_quantise").work.write.count, 2 * 1024 * 256);
}

TEST(ExpertTraining, TheHostRoutesLaunchesEachExpertAndReadsTheCountsBack) {
  Settings host{"software.kernel_launch_time=20 us", "software.routing_time=1 ms", "software.readback_time=300 us"};
  const Result eager = train_experts(host);
  EXPECT_EQ(cost_in_layer(eager, "route").launch, microseconds(1020));
  EXPECT_EQ(cost_in_layer(eager, "route_grad").launch, microseconds(1020));
  EXPECT_EQ(cost_in_layer(eager, "experts_up").launch, microseconds(20 + 3 * 5));
  EXPECT_EQ(cost_in_layer(eager, "experts_readback").duration, microseconds(300));
  EXPECT_GT(eager.makespan(), microseconds(4 * 2 * 1000));
  EXPECT_GT(eager.breakdown.host_bound, eager.breakdown.compute);

  host.emplace_back("software.cuda_graphs=all");
  EXPECT_EQ(train_experts(host).breakdown.host_bound, Time{});
}

TEST(ExpertTraining, ExpertsHaveFewerReplicasThanTheOtherWeights) {
  const auto placed = placed_on(train_experts({"parallel={dp: 8, ep: 4, sharding: zero1}", "workload.batch=8"}));
  const Work experts = placed.at("bucket0.expert_gradients_scatter").cost.work;
  EXPECT_EQ(experts.read.count, 4 * 4 * 3 * 256 * 128 * 4);  // layers, experts, matrices, their size, fp32
  EXPECT_EQ(experts.read.count, 2 * experts.write.count);
  const Work others = placed.at("bucket0.gradients_scatter").cost.work;
  EXPECT_EQ(others.read.count, 8 * others.write.count);
}

TEST(ExpertTraining, EachKindOfTransferHasItsSpeed) {
  const auto placed_at = [](const std::string& key) {
    return placed_on(train_experts(
        {"software={dispatcher: deepep, replica_speed: 1, dispatch_speed: 1}", "software." + key + "=0.5"}));
  };
  const auto usual = placed_at("collective_speed");
  const auto slowing = [&](const std::string& key, const std::string& name) {
    return share(placed_at(key).at(name).cost.duration, usual.at(name).cost.duration);
  };
  EXPECT_NEAR(slowing("dispatch_speed", "m0.layer1.dispatch"), 2, 1e-6);
  EXPECT_NEAR(slowing("dispatch_speed", "bucket0.gradients_reduce"), 1, 1e-6);
  EXPECT_NEAR(slowing("replica_speed", "bucket0.gradients_reduce"), 2, 1e-6);
}

// Ranks 64 to 95 would else have a rack's edge among them.
TEST(ExpertTraining, ARackHoldsOnlyWholeGroups) {
  const Result result = train_experts(
      {"cluster={device: gb200}", "model.experts.count=32", "parallel={dp: 96, ep: 32}", "workload.batch=96"});
  const Workload& workload = result.outcome.job.graph->workload();
  std::set<int> racks;
  for (const Operator* op : result.outcome.job.graph->operators())
    for (const Footprint& group : workload.placements[op->placement].footprints())
      if (op->kind == OpKind::all_to_all) racks.insert(group.fan[1]);
  EXPECT_EQ(racks, std::set{1});
}

TEST(ExpertTraining, AnOverrideOfTheFusedKernelIsSaidToHaveNoEffect) {
  EXPECT_THAT(train_experts({"timing.operators.moe.scale=2"}).warnings,
              ::testing::Contains(::testing::HasSubstr("timing.operators.moe has no effect")));
}

// What a layer keeps for its backward pass, as the growth of the peak with one more.
std::int64_t kept_by_a_layer(const std::string& parts, const std::string& precision = "bf16") {
  const auto activations = [&](int layers) {
    return train_experts(
               {"workload.recompute=" + parts, "precision=" + precision, fmt::format("model.layers={}", layers)})
        .memory.activations.count;
  };
  return activations(5) - activations(4);
}

TEST(RecomputeByPart, FreesWhatThePartWouldKeep) {
  const std::int64_t all = kept_by_a_layer("none");
  EXPECT_EQ(all - kept_by_a_layer("[norms]"), 2 * 512 * 256 * 2);
  EXPECT_EQ(all - kept_by_a_layer("[activations]"), (1024 * 128 + 512 * 64) * 2);
  EXPECT_EQ(all - kept_by_a_layer("[shared_experts]"), 3 * 512 * 64 * 2);
  EXPECT_EQ(kept_by_a_layer("[attention]"), kept_by_a_layer("selective"));
  EXPECT_EQ(kept_by_a_layer("[mlp, latent_up]"), all);
  EXPECT_EQ(kept_by_a_layer("none", "fp8") - kept_by_a_layer("[activations]", "fp8"), 1024 * 128 + 512 * 64);
  EXPECT_LT(kept_by_a_layer("[experts]"), all - routed_bytes);
}

TEST(RecomputeByPart, RunsOnlyThosePartsAgain) {
  const auto placed = placed_on(train_experts(
      {"model={extends: deepseek-v3, layers: 2, dense_layers: 1}", "workload.recompute=[latent_up, experts]"}));
  for (const std::string name : {"q_up_again", "kv_up_again", "again.dispatch", "again.experts_down"})
    EXPECT_TRUE(placed.contains("m0.layer1." + name)) << name;
  for (const std::string name : {"layer1.attention_again", "layer1.again.attention", "layer0.again.down"})
    EXPECT_FALSE(placed.contains("m0." + name)) << name;
}

TEST(RecomputeByPart, AModeStandsAlone) {
  const auto refusal_of = [](const Settings& settings) -> std::string {
    try {
      small_experts(settings);
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_THAT(refusal_of({"workload.recompute=[norms, full]"}), ::testing::HasSubstr("'full' stands alone"));
  EXPECT_THAT(refusal_of({"workload.recompute=[norm]"}), ::testing::HasSubstr("norms"));
  EXPECT_THAT(refusal_of({"workload.recompute=[norms]", "workload.phase=prefill"}),
              ::testing::HasSubstr("needs 'phase: train'"));
  EXPECT_EQ(refusal_of({"workload.recompute=[]"}), "");
}

TEST(ExpertTraining, RecomputationWaitsForItsGradient) {
  const auto placed = placed_on(train_experts({"parallel={pp: 2}", "cluster.devices=2", "workload.recompute=full"}), 0);
  EXPECT_GE(placed.at("m0.layer1.again.attention").start_us, placed.at("m0.back0.recv").end_us);
}

TEST(ExpertTraining, RecomputingFusedAttentionFreesNothing) {
  EXPECT_GE(train_experts({"workload.recompute=[attention]"}).memory.activations.real(),
            0.99 * train_experts().memory.activations.real());
}

TEST(ExpertTraining, GroupsStayInTheirRacksInAnyOrder) {
  const auto step_s = [](const std::string& order) {
    return seconds(train_experts({"cluster={device: gb200}", "workload.batch=32", "software.cuda_graphs=all",
                                  "parallel={ep: 8, pp: 4, dp: 32, order: " + order + "}"})
                       .breakdown.comm);
  };
  EXPECT_LT(step_s("[tp, cp, pp, dp]"), 3 * step_s("[tp, cp, dp, pp]"));
}

}  // namespace
}  // namespace streamsim::testing
