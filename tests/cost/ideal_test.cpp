#include <gmock/gmock.h>

#include "cost/work.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

Cost alone(const std::string& keys, const Settings& settings = {}) {
  return placed_on(run_graph("{ops: [{name: a, " + keys + "}]}", settings)).at("a").cost;
}

TEST(Ideal, AMatmulIsBoundByArithmeticOrByItsBytes) {
  const Cost square = alone("op: matmul, m: 1000, n: 1000, k: 5000");
  EXPECT_EQ(square.work.traffic().count, 22'000'000);
  EXPECT_EQ(square.duration, microseconds(11));
  EXPECT_EQ(square.bound, Bound::memory);
  const Cost large = alone("op: matmul, m: 10000, n: 10000, k: 10000");
  EXPECT_EQ(large.duration, microseconds(2000));
  EXPECT_EQ(large.bound, Bound::matrix);
}

TEST(Ideal, CollectivesAreRingsOnTheSlowestTier) {
  EXPECT_EQ(alone("op: all_gather, bytes: 8 MB", {"cluster.devices=8"}).duration, microseconds(70));
  EXPECT_EQ(alone("op: all_reduce, bytes: 8 MB", {"cluster.devices=8"}).duration, microseconds(140));
  EXPECT_EQ(alone("op: all_reduce, bytes: 8 MB", {"cluster.devices=16", "cluster.network.latency=2 us"}).duration,
            microseconds(300 + 60));
  EXPECT_EQ(alone("op: all_reduce, bytes: 8 MB").duration, Time{});
}

TEST(Ideal, ASendPaysOneLatency) {
  EXPECT_EQ(alone("op: send, bytes: 1 MB, ranks: [0, 8]", {"cluster.network.latency=2 us"}).duration, microseconds(22));
}

TEST(Ideal, AnUpdatedByteMovesTwice) {
  EXPECT_EQ(alone("op: custom, read_bytes: 2 MB, update_bytes: 3 MB").duration, microseconds(4));
}

TEST(Ideal, AMissingFormatIsNamed) {
  EXPECT_THAT(refusal(graph_scenario("{ops: [{name: a, op: matmul, m: 8, n: 8, k: 8, dtype: fp8}]}")),
              ::testing::HasSubstr("graph.ops.0: 'a': plain has no fp8"));
}

TEST(Work, CausalPairsMatchACount) {
  for (const std::int64_t window : {0, 1, 3, 7, 20}) {
    for (std::int64_t q_len = 1; q_len <= 9; ++q_len) {
      std::int64_t pairs = 0;
      for (std::int64_t position = 10 - q_len; position <= 9; ++position)
        pairs += window == 0 ? position : std::min(position, window);
      EXPECT_EQ(attended_pairs({1, q_len, 9}, true, window), pairs);
    }
  }
}

TEST(Work, GroupedQueriesShareTheirKeys) {
  const Work work = work_of(Attention{.sequences = {{2, 1, 100}}, .heads = 8, .kv_heads = 2, .head_dim = 64});
  EXPECT_EQ(work.read.count, 2 * 8 * 64 * 2 + 2 * 100 * 2 * 2 * 64 * 2);
  EXPECT_EQ(work.total_mma_ops(), 2 * 100 * 8 * 4 * 64);
}

}  // namespace
}  // namespace streamsim::testing
