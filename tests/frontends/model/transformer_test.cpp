#include <gmock/gmock.h>

#include "frontends/model/model_facts.h"
#include "frontends/model/spec/read_model.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

using ::testing::HasSubstr;

const std::string tiny = "model={layers: 2, hidden: 64, heads: 4, kv_heads: 2, ffn: 128, vocab: 99}";

double matrix_ops(const Result& result) {
  double total = 0;
  for (const auto& [name, placed] : placed_on(result)) total += placed.cost.work.total_mma_ops();
  return total;
}

TEST(Transformer, ParametersMatchThePublishedCounts) {
  EXPECT_EQ(facts_of(load_model("qwen3-32b")).parameters, 32'762'123'264);
  EXPECT_EQ(facts_of(load_model("qwen2.5-7b")).parameters, 7'615'616'512);
  EXPECT_EQ(facts_of(load_model("llama-3.2-1b")).parameters, 1'235'814'400);
  EXPECT_EQ(facts_of(load_model("qwen3-32b")).kv_bytes_per_token.count, 262'144);
}

TEST(Transformer, ArithmeticIsCausalAndTheHeadSeesOnlyTheLastTokens) {
  const Result result =
      simulate(qwen_scenario({tiny, "parallel.tp=2", "workload={phase: prefill, batch: 3, tokens: 10}"}));
  const int linear = 2 * 30 * (64 * 64 + 32 * 64 + 64 * 128 + 64 * 64);
  const int attention = 3 * 55 * 2 * 4 * 16;
  EXPECT_EQ(matrix_ops(result), 2 * (linear + attention) + 2 * 3 * 64 * 50);
}

TEST(Transformer, WeightsAndCacheAreSharded) {
  const Result result = simulate(
      qwen_scenario({"model=llama-3.1-8b", "parallel.dp=2", "workload={phase: decode, batch: 6, context: 99}"}));
  EXPECT_EQ(result.memory.weights.count, 2 * 1'004'015'616LL);
  EXPECT_EQ(result.memory.kv_cache.count, 3 * 100 * 131'072 / 8);
}

TEST(Transformer, AWindowBoundsTheCache) {
  const Result result =
      simulate(qwen_scenario({"model=mistral-7b", "workload={phase: decode, batch: 1, context: 20000}"}));
  EXPECT_EQ(result.memory.kv_cache.count, 4096 * 131'072 / 8);
}

TEST(Transformer, OneLayerIsItsShare) {
  EXPECT_NEAR(
      64 * share(simulate(qwen_scenario({"workload.scope=layer"})).makespan(), simulate(qwen_scenario()).makespan()), 1,
      0.02);
}

TEST(Transformer, ASplitBatchKeepsTheArithmeticAndTheWeights) {
  for (const std::string workload : {"batch: 4, tokens: 4096", "batch: 1, tokens: 16001"}) {
    const std::string setting = "workload={phase: prefill, " + workload + "}";
    const Result whole = simulate(qwen_scenario({setting}));
    const Result split = simulate(qwen_scenario({setting, "schedule.overlap=[split_batch]"}));
    ASSERT_GT(split.outcome.rewrites.split_batch, 1);
    EXPECT_DOUBLE_EQ(matrix_ops(split), matrix_ops(whole));
    EXPECT_EQ(split.memory.weights, whole.memory.weights);
    EXPECT_EQ(split.memory.kv_cache, whole.memory.kv_cache);
  }
}

TEST(Transformer, AnImpossibleLayoutNamesOneThatWorks) {
  EXPECT_THAT(refusal(qwen_scenario({"parallel.tp=3"})), HasSubstr("64 heads; tp 2 works"));
}

}  // namespace
}  // namespace streamsim::testing
