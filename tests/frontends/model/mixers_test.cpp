#include <gmock/gmock.h>

#include "frontends/model/summary/model_summary.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

Result decode(const std::string& model, Settings more = {}) {
  more.insert(more.begin(), {"model=" + model, "precision=bf16", "workload={phase: decode, batch: 1, context: 8191}"});
  return simulate(qwen_scenario(more));
}

double attention_ops(const Result& result, const std::string& layer) {
  return placed_on(result).at(layer + ".attention").cost.work.total_mma_ops();
}

TEST(Mixers, CachesOnTheFullestDevice) {
  EXPECT_EQ(decode("qwen3-235b-a22b").memory.kv_cache.count, 94LL * 2 * 128 * 2 * 8192);
  EXPECT_EQ(decode("deepseek-v3").memory.kv_cache.count, 61LL * 576 * 2 * 8192);
  EXPECT_EQ(decode("gpt-oss-20b").memory.kv_cache.count, 12LL * 256 * (8192 + 128));
  EXPECT_EQ(decode("qwen3-32b", {"parallel.cp=2", "precision={kv_cache: fp8}"}).memory.kv_cache.count,
            64LL * 256 * 4096);
}

TEST(Mixers, LatentAttentionIsAbsorbedInDecodeAndExpandedInPrefill) {
  EXPECT_EQ(attention_ops(decode("deepseek-v3"), "layer5"), 16.0 * 8192 * 2176);
  EXPECT_EQ(attention_ops(decode("deepseek-v3", {"workload={phase: prefill, tokens: 100}"}), "layer5"),
            16.0 * 5050 * 640);
  EXPECT_EQ(attention_ops(decode("deepseek-v3.2"), "layer5"), 16.0 * 2048 * 2176);
}

TEST(Mixers, AChunkStartsAfresh) {
  const Result result = decode("llama-4-scout", {"workload.context=8199"});
  EXPECT_EQ(attention_ops(result, "layer0"), 5.0 * 8 * 4 * 128);
  EXPECT_EQ(attention_ops(result, "layer3"), 5.0 * 8200 * 4 * 128);
}

TEST(Mixers, AStateDoesNotGrowAndIsFlaggedAsUnmeasured) {
  const std::string model =
      "{layers: 2, hidden: 64, heads: 1, ffn: 64, vocab: 64, mixers: mamba, mamba: {heads: 8, head_dim: 16, state: "
      "32}}";
  const Result result = decode(model, {"parallel={}"});
  EXPECT_EQ(result.memory.kv_cache.count, 2 * (8 * 16 * 32 * 4 + 3 * (128 + 64) * 2));
  EXPECT_EQ(result.makespan(), decode(model, {"parallel={}", "workload.context=5"}).makespan());
  EXPECT_THAT(result.warnings, Contains(HasSubstr("Mamba")));
}

TEST(Precision, NarrowLayersAreQuantisedAndCarryScales) {
  const std::string model = "{layers: 1, hidden: 128, heads: 8, ffn: 128, vocab: 128}";
  const std::int64_t wide = 2 * (2 * 128 * 128 + 3 * 128);
  const Result fp8 = decode(model, {"parallel={}", "precision=fp8", "fusion=none"});
  EXPECT_EQ(fp8.memory.weights.count, wide + 7 * (128 * 128 + 4));
  EXPECT_TRUE(placed_on(fp8).contains("layer0.qkv_quantise"));
  const Result int4 = decode(model, {"parallel={}", "precision=int4", "cluster.device=a100-sxm", "fusion=none"});
  EXPECT_EQ(int4.memory.weights.count, wide + 7 * (128 * 64 + 320));
  EXPECT_FALSE(placed_on(int4).contains("layer0.qkv_quantise"));
  EXPECT_THAT(refusal(qwen_scenario({"precision=fp8", "cluster.device=a100-sxm"})), HasSubstr("has no fp8"));
}

TEST(Drafts, YieldMoreTokensForALongerStep) {
  const Result plain = decode("deepseek-v3");
  const Result drafted = decode("deepseek-v3", {"workload.draft={depth: 2, acceptance: 0.5}"});
  EXPECT_GT(drafted.makespan(), plain.makespan());
  EXPECT_GT(drafted.memory.weights, plain.memory.weights);
  EXPECT_DOUBLE_EQ(model_summary(drafted).throughput->tokens_per_s * seconds(drafted.makespan()), 1.75);
}

TEST(Memory, TheLargestBatchFitsAndOneMoreDoesNot) {
  const std::int64_t largest = model_summary(decode("qwen3-32b", {"parallel={}"})).largest_batch.value();
  EXPECT_TRUE(decode("qwen3-32b", {"parallel={}", "workload.batch=" + std::to_string(largest)}).memory.fits());
  EXPECT_FALSE(decode("qwen3-32b", {"parallel={}", "workload.batch=" + std::to_string(largest + 1)}).memory.fits());
}

}  // namespace
}  // namespace streamsim::testing
