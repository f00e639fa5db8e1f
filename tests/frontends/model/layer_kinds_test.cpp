// Hand-worked sizes of the layers that differ within a model, in their widths or their formats.
#include <gmock/gmock.h>

#include "frontends/model/summary/model_summary.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

Scenario one_token(const std::string& model, Settings more = {}) {
  more.insert(more.begin(), {"model=" + model, "workload={phase: decode, batch: 1, context: 8191}"});
  return qwen_scenario(more);
}

TEST(LayerKinds, EachHasItsOwnCache) {
  // 25 layers keep a window of 8 heads of 256, and 5 keep every token of 2 heads of 512.
  EXPECT_EQ(simulate(one_token("gemma-4-26b-a4b", {"parallel={}"})).memory.kv_cache.count,
            2 * 2 * (25LL * 1024 * 8 * 256 + 5LL * 8192 * 2 * 512));
  EXPECT_EQ(simulate(one_token("mimo-v2-flash", {"parallel={tp: 4, ep: 4}"})).memory.kv_cache.count,
            2 * (192 + 128) * (39LL * 128 * 2 + 9LL * 8192));
}

TEST(LayerKinds, ASharedCacheIsReadButNotKept) {
  const std::string model = "{extends: qwen3-32b, layers: 4, per_layer: [{layers: [2, 3], shares_cache: true}]}";
  const Result result = simulate(one_token(model));
  EXPECT_EQ(result.memory.kv_cache.count, 2 * 8192 * 2 * 128 * 2);
  EXPECT_EQ(placed_on(result).at("layer3.attention").cost.duration,
            placed_on(result).at("layer0.attention").cost.duration);
  EXPECT_THAT(refusal(one_token(model, {"parallel.pp=2"})), HasSubstr("layer 2 reads the cache of layer 1"));
  EXPECT_TRUE(simulate(one_token(model, {"parallel={pp: 2, stage_layers: [1, 3]}"})).memory.fits());
}

TEST(LayerKinds, CompressedAttentionSeesAWindowAndItsStretches) {
  const Result result = simulate(one_token("deepseek-v4-flash", {"parallel={tp: 8, ep: 8}"}));
  const auto keys_of = [&](const std::string& layer) {
    return placed_on(result).at(layer + ".attention").cost.work.total_mma_ops() / (8 * 4 * 512);
  };
  EXPECT_EQ(keys_of("layer0"), 128);
  EXPECT_EQ(keys_of("layer2"), 128 + 512);
  EXPECT_EQ(keys_of("layer3"), 128 + 8192 / 128);
  EXPECT_EQ(model_summary(result).model.kv_bytes_per_token.count, 2 * (21 * (512 + 128) / 4 + 20 * 512 / 128));
  EXPECT_THAT(result.warnings, Contains(HasSubstr("compressed attention")));
}

TEST(LayerKinds, AParallelMlpSharesAttentionsAllReduce) {
  const auto ops = placed_on(simulate(one_token("{extends: qwen3-32b, layers: 2, parallel_mlp: shared_norm}")));
  EXPECT_TRUE(ops.contains("layer0.mlp_reduce"));
  EXPECT_FALSE(ops.contains("layer0.attn_reduce"));
}

TEST(LayerKinds, AVisionTowerTakesMemoryOnTheFirstStageOnly) {
  const auto weights = [](const std::string& layout, const std::string& tower, int stage) {
    const std::string model = "{extends: qwen3-0.6b, layers: 2, vision_parameters: " + tower + "}";
    return simulate(one_token(model, {"parallel=" + layout})).memories.at(stage).weights.count;
  };
  EXPECT_EQ(weights("{tp: 2}", "1000", 0) - weights("{tp: 2}", "0", 0), 1000);
  EXPECT_EQ(weights("{pp: 2}", "1000", 0) - weights("{pp: 2}", "0", 0), 2000);
  EXPECT_EQ(weights("{pp: 2}", "1000", 1), weights("{pp: 2}", "0", 1));
  EXPECT_THAT(simulate(one_token("qwen3-vl-8b")).warnings, Contains(HasSubstr("images are not timed")));
}

TEST(ModuleFormats, ProjectionsOfTwoFormatsRunApart) {
  const auto ops = placed_on(simulate(
      one_token("{extends: qwen3-32b, layers: 2}",
                {"precision={weights: fp8, activations: fp8, except: [{modules: v, layers: 1, weights: bf16}]}"})));
  EXPECT_EQ(ops.at("layer0.qkv").cost.work.mma_ops[DType::fp8], 2 * 5120 * 1280);
  EXPECT_EQ(ops.at("layer1.qkv0").cost.work.mma_ops[DType::fp8], 2 * 5120 * 1024);
  EXPECT_EQ(ops.at("layer1.qkv2").cost.work.mma_ops[DType::bf16], 2 * 5120 * 128);
}

TEST(ModuleFormats, DeepSeekInNvfp4KeepsItsLatentProjectionsWide) {
  const Result result = simulate(one_token(
      "deepseek-v3", {"cluster.device=b200-sxm", "parallel={dp: 8, ep: 8}", "workload.batch=8",
                      "precision={weights: fp4, activations: fp4, except: {modules: [q, q_down, kv_down, kv_up], "
                      "weights: bf16}}"}));
  EXPECT_NEAR(result.memory.weights.real() / (1 << 30), 60.1, 0.1);
}

TEST(ModuleFormats, WideActivationsApplyToEveryModule) {
  const Settings on_a100{"cluster.device=a100-sxm", "parallel={tp: 8, ep: 8}", "model.layers=3"};
  EXPECT_THAT(refusal(one_token("deepseek-v4-flash", on_a100)), HasSubstr("no fp8 matrix arithmetic"));
  Settings wide = on_a100;
  wide.emplace_back("precision={weights: fp8, activations: bf16}");
  EXPECT_EQ(
      placed_on(simulate(one_token("deepseek-v4-flash", wide))).at("layer0.experts").cost.work.mma_ops[DType::fp8], 0);
}

TEST(ModuleFormats, AShardThatCutsABlockIsNamed) {
  const auto warnings = [](const std::string& layout) {
    return simulate(one_token("{extends: minimax-m2.5, layers: 2}", {"parallel=" + layout})).warnings;
  };
  EXPECT_THAT(warnings("{tp: 8}"), Contains(HasSubstr("192 wide")));
  EXPECT_THAT(warnings("{tp: 8, ep: 8}"), Not(Contains(HasSubstr("would not load"))));
  EXPECT_THAT(warnings("{tp: 4}"), Not(Contains(HasSubstr("would not load"))));
}

}  // namespace
}  // namespace streamsim::testing
