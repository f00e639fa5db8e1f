#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>

#include "frontends/model/summary/model_summary.h"
#include "frontends/model/training/pipeline.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

using ::testing::HasSubstr;

constexpr std::int64_t hidden = 256;
constexpr std::int64_t in_a_layer = 4 * hidden * hidden + 3 * hidden * 512 + 2 * hidden;
constexpr std::int64_t parameters = 8 * in_a_layer + 2 * 128 * hidden + hidden;

Scenario training(const std::string& parallel, Settings more = {}) {
  more.insert(more.begin(), {"model={layers: 8, hidden: 256, heads: 4, ffn: 512, vocab: 128}", "parallel=" + parallel,
                             "workload={phase: train, batch: 8, tokens: 512}", "schedule.overlap=none"});
  return qwen_scenario(more);
}

Result train(const std::string& parallel, const Settings& more = {}) { return simulate(training(parallel, more)); }

double ops_of(const Result& result, const std::string& name) {
  return placed_on(result).at(name).cost.work.total_mma_ops();
}

int count_named(const Result& result, const std::string& ending) {
  int count = 0;
  for (const auto& [name, placed] : placed_on(result)) count += name.ends_with(ending) ? 1 : 0;
  return count;
}

TEST(Backward, HasTwoProductsForEachAndFiveForAttentionsTwo) {
  const Result result = train("{}");
  EXPECT_EQ(ops_of(result, "m0.layer3.down_grad"), 2.0 * 512 * 512 * 256);
  EXPECT_EQ(ops_of(result, "m0.layer3.down_wgrad"), 2.0 * 512 * 512 * 256);
  EXPECT_EQ(ops_of(result, "m0.layer3.attention_grad"), 2.5 * ops_of(result, "m0.layer3.attention"));
  const double forward = 2.0 * 512 * (8 * (in_a_layer - 2 * hidden) + 128 * hidden) + 8 * 4.0 * hidden * 512 * 513 / 2;
  EXPECT_DOUBLE_EQ(model_summary(result).training->model_flops, 8 * 3 * forward);
}

TEST(Backward, TurnsEachCollectiveRound) {
  const auto plain = placed_on(train("{tp: 2}"));
  EXPECT_EQ(plain.at("m0.layer3.mlp_share_grad").cost.work.read.count, 512 * hidden * 2);
  EXPECT_FALSE(plain.contains("m0.layer3.mlp_reduce_grad"));
  const auto sliced = placed_on(train("{tp: 2, sequence_parallel: true}"));
  for (const std::string name : {"mlp_reduce_grad", "mlp_gather_again", "mlp_gather_grad"})
    EXPECT_TRUE(sliced.contains("m0.layer3." + name)) << name;
}

TEST(Backward, EveryFamilyTrains) {
  for (const std::string model :
       {"deepseek-v2-lite", "qwen3-next-80b-a3b", "gpt-oss-20b", "gemma-3-27b", "gpt2", "nemotron-h-56b"}) {
    const Result result = train("{tp: 2, dp: 2, sharding: zero1}", {"model=" + model, "workload.batch=2"});
    double all = 0;
    for (const auto& [name, placed] : placed_on(result)) all += placed.cost.work.total_mma_ops();
    EXPECT_NEAR(4 * all / model_summary(result).training->model_flops, 1, 0.03) << model;
  }
}

TEST(Recompute, TradesTimeForMemoryAndLeavesTheModelsFlops) {
  const auto under = [](const std::string& mode) {
    return train("{}", {"software.attention=unfused", "workload.recompute=" + mode});
  };
  const Result none = under("none");
  const Result selective = under("selective");
  const Result full = under("full");
  EXPECT_LT(none.makespan(), selective.makespan());
  EXPECT_LT(selective.makespan(), full.makespan());
  // Five bytes for each score of each head, in seven or eight of the layers: one is at work.
  EXPECT_NEAR((none.memory.activations - selective.memory.activations).real() / (5 * 4 * 512 * 512), 7.5, 0.5);
  EXPECT_LT(full.memory.activations, selective.memory.activations);
  EXPECT_EQ(model_summary(full).training->model_flops, model_summary(none).training->model_flops);
}

TEST(Sharding, SharesOutOneMoreThingAtEachLevel) {
  const std::map<std::string, std::array<double, 3>> bytes_for_each{{"none", {2, 4, 12}},
                                                                    {"zero1", {2, 4, 3}},
                                                                    {"zero2", {2, 1, 3}},
                                                                    {"fsdp", {0.5, 1, 3}},
                                                                    {"fsdp, shard_group: 2", {1, 2, 6}}};
  for (const auto& [sharding, expected] : bytes_for_each) {
    const MemoryUse memory = train("{dp: 4, sharding: " + sharding + "}").memory;
    EXPECT_EQ((std::array{memory.weights.real() / parameters, memory.gradients.real() / parameters,
                          memory.optimizer.real() / parameters}),
              expected)
        << sharding;
  }
}

TEST(Sharding, GradientsAccumulateUnlessOnlyAShardIsKept) {
  EXPECT_EQ(count_named(train("{dp: 4}"), "gradients_reduce"), 1);
  EXPECT_EQ(placed_on(train("{dp: 4}")).at("bucket0.gradients_reduce").cost.work.read.count, 4 * parameters);
  EXPECT_EQ(count_named(train("{dp: 4, sharding: zero2}"), "gradients_scatter"), 2 * 10);
  EXPECT_EQ(count_named(train("{dp: 4, sharding: fsdp}"), "weights_gather"), 2 * 2 * 10);
  // Two layers' gradients fill 4 MiB.
  EXPECT_EQ(count_named(train("{dp: 4}", {"schedule.rewrites={gradient_buckets: 4 MiB}"}), "gradients_reduce"), 5);
}

TEST(Sharding, GradientsThatAreViewsOfTheirBucketAreNotCopied) {
  const auto copies = [](const std::string& software) {
    return count_named(train("{dp: 4}", {"schedule.rewrites={gradient_buckets: 4 MiB}", "software=" + software}),
                       "pack");
  };
  EXPECT_EQ(copies("megatron"), 0);
  EXPECT_EQ(copies("{extends: megatron, packs_gradients: true}"), 2 * 5);
}

TEST(Backward, AWeightGradientIsAddedToItsBuffer) {
  const Work work = placed_on(train("{}")).at("m0.layer3.down_wgrad").cost.work;
  EXPECT_EQ(work.update.count, 512 * hidden * 4);
  EXPECT_EQ(work.write.count, 0);
}

TEST(Sharding, OnlyTheRewritesHideItsTraffic) {
  const Settings large{"model=llama-3.1-8b", "model.layers=8", "workload.tokens=8192"};
  const Result plain = train("{dp: 8, sharding: fsdp}", large);
  const Result hidden_away =
      train("{dp: 8, sharding: fsdp}", {large[0], large[1], large[2], "schedule.overlap=[prefetch, gradient_buckets]"});
  EXPECT_EQ(plain.breakdown.overlapped, Time{});
  EXPECT_LT(hidden_away.breakdown.exposed_by_channel.at(Channel::data), plain.breakdown.exposed_comm.scaled(0.5));
}

TEST(Sharding, FsdpWithPrefetchScattersBesideTheBackwardPass) {
  const auto placed =
      placed_on(train("{dp: 8, sharding: fsdp}", {"schedule.rewrites={prefetch: true}", "software.cuda_graphs=all"}));
  const Placed& scatter = placed.at("bucket1.gradients_scatter");  // of the last layer
  EXPECT_LT(placed.at("m0.layer6.down_grad").start_us, scatter.end_us);
}

// In micro-batches, with equal stages and all but free sends.
double bubble(const std::string& keys) {
  const auto step = [](const std::string& parallel, int batch) {
    return seconds(train(parallel, {"timing={estimator: ideal, contention: none}", "model.vocab=1",
                                    "workload.tokens=8192", fmt::format("workload.batch={}", batch),
                                    "cluster.device.interconnect=[{bandwidth: 1000 TB/s, latency: 0 us}]",
                                    "schedule.sync_overhead=0 us"})
                       .makespan());
  };
  return step("{pp: 4, " + keys + "}", 8) / ((step("{pp: 4}", 16) - step("{pp: 4}", 8)) / 8) - 8;
}

TEST(Pipelines, BubblesComeOutAsTheirFormulas) {
  EXPECT_NEAR(bubble("pipeline: 1f1b"), 3, 0.1);
  EXPECT_NEAR(bubble("pipeline: gpipe"), 3, 0.1);
  EXPECT_NEAR(bubble("vpp: 2"), 1.5, 0.1);
  EXPECT_LT(bubble("pipeline: zero_bubble"), 2.8);
  EXPECT_LT(bubble("pipeline: dualpipe"), 1.5);
}

TEST(Pipelines, DoEachActionOnce) {
  for (const Pipeline pipeline : {Pipeline::one_f_one_b, Pipeline::gpipe, Pipeline::zero_bubble, Pipeline::dualpipe}) {
    for (const int stages : {2, 4, 6}) {
      const ParallelSpec parallel{.pp = stages, .vpp = pipeline <= Pipeline::gpipe ? 3 : 1, .pipeline = pipeline};
      const PipelinePlan plan(parallel, 3 * stages);
      std::set<std::tuple<int, int, int>> distinct;
      for (const Action& action : plan.all_actions())
        EXPECT_TRUE(distinct.emplace(action.kind, action.chunk, action.micro_batch).second);
      EXPECT_EQ(distinct.size(), (plan.splits_backward() ? 3 : 2) * plan.chunks() * 3 * stages);
    }
  }
}

TEST(Pipelines, EarlyStagesHoldMoreMicroBatches) {
  const auto stages = model_summary(train("{pp: 4}")).training->stages;
  EXPECT_NEAR(share(stages[1].activations - stages[2].activations, stages[0].activations - stages[1].activations), 1,
              0.15);
  EXPECT_GT(train("{pp: 4, pipeline: gpipe}").memory.activations, stages[0].activations.scaled(1.7));
}

TEST(Pipelines, TheEmbeddingAndTheLossTakeALayersPlace) {
  const auto placed = placed_on(train("{pp: 4}", {"model.layers=6"}));
  EXPECT_TRUE(placed.contains("m0.layer0.qkv"));
  EXPECT_FALSE(placed.contains("m0.layer1.qkv"));
}

TEST(Pipelines, StagesThatShareWeightsSumTheirGradients) {
  const auto tied = placed_on(train("{pp: 4}", {"model.tied_embeddings=true"}), 3);
  EXPECT_EQ(tied.at("twins0.gradients_reduce").cost.work.read.count, 4 * 128 * hidden);
  EXPECT_GE(tied.at("optimizer").start_us, tied.at("twins0.gradients_reduce").end_us);
  EXPECT_EQ(placed_on(train("{pp: 2, pipeline: dualpipe}")).at("twins0.gradients_reduce").cost.work.read.count,
            4 * parameters);
}

TEST(Training, NoNameIsUsedTwiceOnARank) {
  for (const std::string model : {"gpt2", "deepseek-v2-lite"}) {
    const Result result =
        train("{cp: 2, pp: 2, sharding: fsdp}", {"model=" + model, "workload.batch=2", "workload.recompute=full"});
    EXPECT_EQ(placed_on(result).size(), runs_on(result.outcome.job, result.outcome.timeline, 0).size()) << model;
  }
}

TEST(Training, FoldingChangesNothing) {
  const Scenario scenario = training("{tp: 2, cp: 2, pp: 2, dp: 2, vpp: 2, sharding: zero1, sequence_parallel: true}",
                                     {"schedule.overlap=all"});
  EXPECT_NEAR(share(simulate(scenario, {.fold = false}).makespan(), simulate(scenario).makespan()), 1, 1e-6);
}

TEST(Training, ABudgetGivesDaysAndAPrice) {
  const Result result = train("{dp: 2}", {"workload.token_budget=4096e6", "cluster.device.price_per_hour=3"});
  EXPECT_NEAR(model_summary(result).training->days.value() * 86'400, 1e6 * seconds(result.makespan()), 1e-3);
  EXPECT_DOUBLE_EQ(model_summary(result).training->price.value(), *model_summary(result).training->days * 24 * 6);
}

TEST(Training, ABatchThatDoesNotDivideNamesOneThatDoes) {
  EXPECT_THAT(refusal(training("{dp: 3}")), HasSubstr("batch 9 works"));
  EXPECT_THAT(refusal(training("{pp: 6, pipeline: dualpipe}")), HasSubstr("batch 12 works"));
}

}  // namespace
}  // namespace streamsim::testing
