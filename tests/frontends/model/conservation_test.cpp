// Hand-worked cases of the laws in laws/.
#include <gmock/gmock.h>

#include "support/observed.h"

namespace streamsim::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

// Models with a hidden size of 256, for 64 tokens in a sequence.
const std::string with_experts = "heads: 8, experts: {count: 8, top_k: 2, ffn: 128}";
const std::string with_indexer =
    "heads: 8, ffn: 512, latent: {q_rank: 64, index_heads: 4, index_dim: 32, index_top_k: 16}";

Observed step_with(const std::string& model, const std::string& parallel, const std::string& workload,
                   const std::string& more = "") {
  Observed seen = observe("cluster: {device: h100-sxm}\nschedule: {overlap: none}\nparallel: {" + parallel +
                          "}\nmodel: {layers: 2, hidden: 256, vocab: 1024, " + model + "}\nworkload: {tokens: 64, " +
                          workload + "}\n" + more);
  EXPECT_EQ(seen.refusal, "");
  return seen;
}

TEST(Conservation, EachMicroBatchRoutesOnlyItsOwnTokens) {
  EXPECT_EQ(
      step_with(with_experts, "dp: 4, ep: 4", "phase: train, batch: 32, routing: balanced").flops.at("experts_down"),
      2 * 32 * 64 * 2 * (2 * 128 * 256));
  EXPECT_EQ(step_with(with_experts, "dp: 4, ep: 4, pp: 2", "phase: prefill, batch: 14").routed, 2 * 14 * 64 * 2);
}

TEST(Conservation, SkewedRoutingSendsNoTokenToARankTwice) {
  const Observed seen = step_with("heads: 8, experts: {count: 8, top_k: 4, ffn: 128}", "dp: 2, ep: 2",
                                  "phase: prefill, batch: 2, routing: power_law_1.2");
  EXPECT_EQ(seen.bytes.at("dispatch"), 2 * 2 * (2 * 64) * 256 * 2);  // layers, ranks, every token, its bytes
}

TEST(Conservation, ModelFlopsLeaveOutCopiesAndTheBusiestRanksExcess) {
  const double token = 2 * (4 * 256 * 256 + 256 * 8 + 2 * 3 * 256 * 128) + 256 * 1024;
  const double sequence = 2 * 64 * token + 2 * 4 * 256 * (64 * 65 / 2.0);
  for (const std::string parallel : {"tp: 8", "dp: 8, ep: 8"})
    EXPECT_DOUBLE_EQ(step_with(with_experts, parallel, "phase: train, batch: 8, routing: power_law_1.2").model_flops,
                     3 * 8 * sequence);
}

TEST(Conservation, ModelFlopsCountTheUntrainedIndexerOnce) {
  const double indexer = 2 * 64 * (64 * 4 * 32 + 256 * 32 + 256 * 4) + 2 * 4 * 32 * (64 * 65 / 2.0);
  const auto flops = [](const std::string& keys) {
    return step_with("heads: 8, ffn: 512, latent: {q_rank: 64" + keys + "}", "", "phase: train").model_flops;
  };
  EXPECT_DOUBLE_EQ(flops(", index_heads: 4, index_dim: 32, index_top_k: 64") - flops(""), 2 * indexer);
}

TEST(Conservation, WorkInAFasterFormatCountsAgainstItsOwnPeak) {
  const Observed seen = observe(
      "{cluster: {device: h100-sxm}, model: llama-3.1-8b, precision: {kv_cache: fp8}, timing: {estimator: ideal},"
      " workload: {phase: prefill, tokens: 131072}}");
  EXPECT_GT(seen.mfu, 0.9);
  EXPECT_LT(seen.mfu, 1);
}

TEST(Conservation, AnOverrideThatLiftsMfuAboveOneIsWarnedOf) {
  for (const std::string more :
       {"timing: {operators: {matmul: {scale: 0.01}}}", "timing: {operators: {matmul: {time: 1 us}}}",
        "timing: {operators: {matmul: {read_bytes: 1 KB}}}"})
    for (const std::string phase : {"prefill", "train"}) {
      const Observed seen = observe("{cluster: {device: h100-sxm}, model: {extends: llama-3.1-8b, layers: 2}, " + more +
                                    ", workload: {tokens: 2048, batch: 8, phase: " + phase + "}}");
      EXPECT_GT(seen.mfu, 1) << more << seen.refusal;
      EXPECT_THAT(seen.warnings, Contains(HasSubstr("MFU is"))) << more;
    }
  const Observed quick = observe(
      "{cluster: {device: a100-sxm}, model: {extends: llama-3.1-8b, layers: 2}, software: {attention_speed: 2},"
      " workload: {phase: prefill, tokens: 1000000}}");
  EXPECT_GT(quick.mfu, 1);
  EXPECT_THAT(quick.warnings, Contains(HasSubstr("MFU is")));
}

TEST(Conservation, LatentAttentionIsSharedByMoreRanksThanHeads) {
  EXPECT_DOUBLE_EQ(step_with("heads: 8, ffn: 512, latent: {}", "tp: 4, cp: 8", "phase: prefill").flops.at("attention"),
                   2 * 8 * 2 * (192 + 128) * (64 * 65 / 2.0));
}

TEST(Conservation, AnIndexerGathersTheKeysThatItScores) {
  EXPECT_EQ(step_with(with_indexer, "cp: 4", "phase: prefill").bytes["index_gather"], 2 * 4 * 64 * 32 * 2);
}

TEST(Conservation, AnAllToAllCopiesKvHeadsForTheRanksThatShareThem) {
  const Observed seen =
      step_with("heads: 8, kv_heads: 2, ffn: 512", "cp: 8, cp_exchange: all_to_all", "phase: prefill");
  EXPECT_EQ(seen.bytes.at("k_exchange"), 2 * 8 * 64 * 32 * 2);
}

TEST(Conservation, AGroupNarrowerThanTpSumsTheGradientOfItsOwnRows) {
  EXPECT_EQ(step_with(with_experts, "tp: 4, ep: 1, moe_tp: 2", "phase: train").bytes.at("moe_share_grad"),
            2 * 4 * 32 * 256 * 2);
}

TEST(Conservation, DualPipeTrainsATiedEmbeddingOnceOnEachEnd) {
  const Observed seen =
      step_with("heads: 8, ffn: 512, tied_embeddings: true", "pp: 2, pipeline: dualpipe", "phase: train, batch: 4");
  EXPECT_EQ(seen.optimizer_numbers, 2 * 3 * seen.parameters);
}

}  // namespace
}  // namespace streamsim::testing
