#include <fmt/core.h>

#include "scenario/loading.h"

namespace streamsim::loading {
namespace {

const std::string tiny = "model={layers: 5, hidden: 64, heads: 4, ffn: 128, vocab: 100}";
const std::string experts = "model.experts={count: 8, top_k: 3, ffn: 32}";

std::string formats_of(const Words& settings) {
  const Precision precision = step_of(clean, settings).precision;
  return fmt::format("{} {} {} {}{}", name_of(precision.weights), name_of(precision.activations),
                     name_of(precision.kv_cache), precision.scale_group, precision.experts_only ? " experts" : "");
}

TEST(Models, InlineFormHasDefaultsAndPatterns) {
  const ModelSpec model = step_of(clean, {tiny}).model;
  EXPECT_EQ(model.layer(0).kv_heads, 4);
  EXPECT_EQ(model.layer(0).head_dim, 16);
  EXPECT_TRUE(model.layer(0).gated_mlp);
  EXPECT_EQ(mixers_of(model), "fffff");
  EXPECT_EQ(mixers_of(step_of(clean, {tiny, "model.window=8"}).model), "sssss");
  EXPECT_EQ(mixers_of(step_of(clean, {tiny, "model.window=8", "model.mixers=[sliding, full]"}).model), "sfsfs");
  EXPECT_THAT(refusal(clean, {tiny, "model.mixers=sliding"}), says("needs the key 'window'"));
  EXPECT_THAT(refusal(clean, {tiny, "model.kv_heads=3"}), says("multiple of 'kv_heads'"));
  EXPECT_THAT(refusal(clean, {tiny, "model.heads=5"}), says("give 'head_dim'"));
  EXPECT_THAT(refusal(clean, {"model.layers=1e9"}), says("'layers'", "4,096"));
}

TEST(Models, ASectionImpliesItsLayers) {
  const ModelSpec model = step_of(clean, {tiny, experts, "model.dense_layers=2", "model.latent={kv_rank: 32}"}).model;
  EXPECT_EQ(mixers_of(model), "lllll");
  EXPECT_EQ(feed_forwards_of(model), "ddeee");
  EXPECT_EQ(model.layer(0).latent.kv_rank, 32);
  EXPECT_EQ(feed_forwards_of(step_of(clean, {tiny, experts, "model.feed_forwards=[experts, none]"}).model), "e-e-e");
  EXPECT_EQ(step_of(clean, {tiny, experts, "model.experts.groups=4"}).model.layer(0).experts.top_groups, 4);
}

TEST(Models, LayersMayDifferInTheirWidths) {
  const ModelSpec model =
      step_of(clean,
              {tiny, "model.window=8", "model.mixers=[sliding, full]",
               "model.per_layer=[{mixer: full, kv_heads: 1, head_dim: 32}, {layers: [3, 4, 9], ffn: 256, window: 4}]"})
          .model;
  EXPECT_EQ(model.kinds.size(), 4);
  EXPECT_EQ(model.layer(2).kv_heads, 4);
  EXPECT_EQ(model.layer(3).v_head_dim, 32);
  EXPECT_EQ(model.layer(3).ffn, 256);
  EXPECT_EQ(model.layer(4).window, 4);
  EXPECT_THAT(refusal(clean, {tiny, "model.per_layer=[{ffn: 8}]"}), says("'layers' or 'mixer'"));
  EXPECT_THAT(refusal(clean, {tiny, "model.per_layer=[{mixer: mamba, ffn: 8}]"}), says("has no 'mamba'"));
  EXPECT_THAT(refusal(clean, {tiny, "model.per_layer=[{layers: 1, kv_heads: 3}]"}), says("multiple of 'kv_heads'"));
  EXPECT_THAT(refusal(clean, {tiny, "model.per_layer=[{layers: 1, hidden: 3}]"}), says("unknown key 'hidden'"));
  EXPECT_THAT(refusal(clean, {tiny, "model.per_layer=[{layers: 0, shares_cache: true}]"}), says("no earlier layer"));
}

TEST(Models, NullUnsetsAnInheritedKey) {
  EXPECT_EQ(mixers_of(step_of(clean, {"model={extends: mistral-7b, layers: 2, window: null}"}).model), "ff");
  EXPECT_EQ(step_of(clean, {"model={extends: deepseek-v3, latent: {q_rank: null}}"}).model.layer(0).latent.q_rank, 0);
  EXPECT_EQ(step_of(clean, {tiny, experts, "model.ffn=null"}).model.layer(0).ffn, 0);
  EXPECT_THAT(refusal(clean, {tiny, "model.ffn=null"}), says("'ffn' is missing"));
  EXPECT_THAT(refusal(clean, {tiny, "model.windoe=null"}), says("did you mean 'window'"));
}

TEST(Models, InconsistenciesAreRefused) {
  const auto with = [](Words settings) {
    settings.insert(settings.begin(), tiny);
    return refusal(clean, settings);
  };
  EXPECT_THAT(with({"model.mixers=[full, none]", "model.feed_forwards=none"}), says("layer 1 has neither"));
  EXPECT_THAT(with({"model.mixers=mamba"}), says("needs the key 'mamba'"));
  EXPECT_THAT(with({"model.feed_forwards=experts"}), says("needs the key 'experts'"));
  EXPECT_THAT(with({experts, "model.feed_forwards=dense"}), says("set 'experts' to null"));
  EXPECT_THAT(with({"model.window=8", "model.chunk=8"}), says("order in 'mixers'"));
  EXPECT_THAT(with({"model.dense_layers=1"}), says("no 'experts'"));
  EXPECT_THAT(with({experts, "model.experts.top_k=9"}), says("'top_k'", "1 to 8"));
  EXPECT_THAT(with({experts, "model.experts.groups=3"}), says("multiple of 'groups'"));
  EXPECT_THAT(with({experts, "model.experts.groups=4", "model.experts.top_groups=1"}), says("2 experts", "'top_k'"));
  EXPECT_THAT(with({experts, "model.experts.shared_gate=true"}), says("'shared_ffn'"));
  EXPECT_THAT(with({"model.latent={index_heads: 2, index_dim: 8, index_top_k: 4}"}), says("'q_rank'"));
  EXPECT_THAT(with({"model.latent={}", "model.kv_heads=2"}), says("'kv_heads'", "no layer has"));
  EXPECT_THAT(with({"model.linear={key_heads: 4, value_heads: 6, key_dim: 8, value_dim: 8}"}), says("'key_heads'"));
  EXPECT_THAT(with({"model.mamba={heads: 4, head_dim: 8, state: 8, groups: 3}"}), says("'groups'"));
  EXPECT_THAT(with({"model.learned_positions=true"}), says("'max_positions'"));
}

TEST(Precision, AWordReplacesTheCheckpointsAndAMapChangesIt) {
  EXPECT_EQ(formats_of({"precision=fp8"}), "fp8 fp8 bf16 0");
  EXPECT_EQ(formats_of({"precision=int4"}), "int4 bf16 bf16 0");
  EXPECT_EQ(formats_of({"precision=fp32"}), "fp32 fp32 fp32 0");
  EXPECT_EQ(formats_of({"precision.weights=fp8"}), "fp8 bf16 bf16 0");
  EXPECT_EQ(formats_of({"model=gpt-oss-20b"}), "fp4 bf16 bf16 32 experts");
  EXPECT_EQ(formats_of({"model=gpt-oss-20b", "precision=bf16"}), "bf16 bf16 bf16 0");
  EXPECT_EQ(formats_of({"model=deepseek-v3", "precision.kv_cache=fp8"}), "fp8 fp8 fp8 16384");
  EXPECT_EQ(formats_of({"model=deepseek-v3", "precision.weights=fp16"}), "fp16 fp16 fp16 0");
}

TEST(Precision, ImpossibleFormatsAreRefused) {
  EXPECT_THAT(refusal(clean, {"precision.activations=fp8"}), says("bf16 weights", "fp8 activations"));
  EXPECT_THAT(refusal(clean, {"precision={weights: int4, activations: int4}"}), says("only stores weights"));
  EXPECT_THAT(refusal(clean, {"precision=int32"}), says("'int32'"));
  EXPECT_THAT(refusal(clean, {"precision={weights: fp8, experts_only: true}"}), says("model with experts"));
  EXPECT_THAT(refusal(clean, {"precision.scale_group=32"}), says("fewer than 16 bits"));
}

TEST(Parallel, RegroupingsFollowTpAndGrowDp) {
  const auto layout = [](const Words& settings) {
    const ParallelSpec parallel = step_of(changed("qwen3-32b", "qwen3-30b-a3b"), settings).parallel;
    return std::vector{parallel.dp, parallel.ep, parallel.moe_tp, parallel.mlp_tp, parallel.lm_head_tp};
  };
  EXPECT_THAT(layout({}), ::testing::ElementsAre(1, 1, 8, 8, 8));
  EXPECT_THAT(layout({"parallel.ep=2"}), ::testing::ElementsAre(1, 2, 4, 8, 8));
  EXPECT_THAT(layout({"parallel.moe_tp=2"}), ::testing::ElementsAre(1, 4, 2, 8, 8));
  EXPECT_THAT(layout({"parallel.ep=32"}), ::testing::ElementsAre(4, 32, 1, 8, 8));
  EXPECT_THAT(layout({"parallel.lm_head_tp=32", "parallel.cp=2"}), ::testing::ElementsAre(2, 1, 8, 8, 32));
  EXPECT_THAT(layout({"cluster.devices=96", "parallel.cp=2", "parallel.pp=2"}), ::testing::ElementsAre(3, 1, 8, 8, 8));
  EXPECT_THAT(refusal(clean, {"cluster.devices=24", "parallel.pp=2"}), says("24", "tp 8 times pp 2", "32 devices"));
  EXPECT_THAT(refusal(clean, {"parallel={tp: 1e6, cp: 1e6, pp: 1e6, dp: 1e6}"}), says("limit"));
}

TEST(Workload, DraftsAndMicroBatchesNeedTheirSetting) {
  const std::string draft = "workload.draft={depth: 3, acceptance: 0.8}";
  EXPECT_EQ(step_of(clean, {"workload={phase: decode}", draft}).workload.draft.depth, 3);
  EXPECT_THAT(refusal(clean, {draft}), says("phase: decode"));
  EXPECT_THAT(refusal(clean, {draft, "workload.draft.acceptance=80"}), says("0 to 1"));
  EXPECT_THAT(refusal(clean, {"workload.micro_batch=1"}), says("parallel.pp"));
  EXPECT_EQ(step_of(clean, {"workload.micro_batch=1", "parallel.pp=2"}).workload.micro_batch, 1);
}

TEST(Stragglers, AreRanksOfTheClusterAndSizeAGraphs) {
  const std::string slow = "cluster.stragglers=[{rank: 5, slowdown: 1.5}]";
  EXPECT_EQ(load(clean, {slow}).cluster.stragglers.at(5), 1.5);
  EXPECT_EQ(
      load("cluster: {device: h100-sxm}\ngraph: {ops: [{name: a, op: compute, time: 1 ms}]}", {slow}).cluster.devices,
      6);
  EXPECT_THAT(refusal(clean, {slow, "parallel.tp=4"}), says("'rank'", "0 to 3"));
  EXPECT_THAT(refusal(clean, {slow, "cluster.stragglers.0.slowdown=0.5"}), says("1 to 1000"));
  EXPECT_THAT(refusal(clean, {"cluster.stragglers=[{rank: 1, slowdown: 2}, {rank: 1, slowdown: 3}]"}), says("twice"));
}

}  // namespace
}  // namespace streamsim::loading
