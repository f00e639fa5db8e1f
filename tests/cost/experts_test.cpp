#include <algorithm>
#include <numeric>

#include "cost/kernels/routing.h"
#include "products.h"

namespace streamsim::testing {
namespace {

constexpr Routing uniform{Routing::uniform};
constexpr Routing skewed{Routing::power_law, 1.2};

Experts mixtral(std::int64_t tokens, std::int64_t ep = 1, Routing routing = {}) {
  return {
      .tokens = tokens, .hidden = 4096, .intermediate = 14336, .experts = 8, .top_k = 2, .ep = ep, .routing = routing};
}

Experts fine_grained(std::int64_t tokens, std::int64_t ep, Routing routing) {
  return {
      .tokens = tokens, .hidden = 4096, .intermediate = 1536, .experts = 128, .top_k = 8, .ep = ep, .routing = routing};
}

Experts any_layer(std::mt19937& random) {
  Experts layer{log_uniform(random, 2e9), log_uniform(random, 1e4), log_uniform(random, 1e4), log_uniform(random, 512)};
  layer.top_k = log_uniform(random, static_cast<double>(layer.experts));
  layer.ep = log_uniform(random, static_cast<double>(layer.experts));
  layer.moe_tp = log_uniform(random, 32);
  layer.dtype = layer.weight_dtype = random() % 2 == 0 ? DType::bf16 : DType::fp8;
  layer.routing = {static_cast<Routing::Kind>(random() % 3), static_cast<double>(random() % 40) / 10};
  return layer;
}

// The mean load of the busiest rank when every token draws its experts at random.
ExpertLoad drawn_load(const Experts& layer) {
  constexpr int draws = 100;
  std::mt19937 random(3);
  std::vector<std::int64_t> order(layer.experts);
  std::iota(order.begin(), order.end(), 0);
  ExpertLoad mean;
  for (int draw = 0; draw < draws; ++draw) {
    std::vector<ExpertLoad> ranks(layer.ep);
    std::vector<int> rows(layer.experts);
    for (std::int64_t token = 0; token < layer.tokens; ++token) {
      for (std::int64_t choice = 0; choice < layer.top_k; ++choice) {
        std::swap(order[choice], order[choice + random() % (layer.experts - choice)]);
        ExpertLoad& rank = ranks[order[choice] % layer.ep];
        rank.rows += 1;
        rank.active_experts += rows[order[choice]]++ == 0 ? 1 : 0;
      }
    }
    const ExpertLoad busiest = std::ranges::max(ranks, {}, &ExpertLoad::rows);
    mean.rows += busiest.rows / draws;
    mean.active_experts += busiest.active_experts / draws;
  }
  return mean;
}

TEST(Routing, BalancedRowsAreSharedEvenly) {
  EXPECT_EQ(busiest_load(mixtral(100, 4)).rows, 50);
  EXPECT_EQ(busiest_load(mixtral(100, 4)).active_experts, 2);
  EXPECT_EQ(busiest_load(mixtral(1, 8)).rows, 1);
}

TEST(Routing, OneRankHasEveryRow) {
  for (const Routing routing : {Routing{}, uniform, skewed}) {
    EXPECT_EQ(busiest_load(mixtral(100, 1, routing)).rows, 200);
    EXPECT_NEAR(busiest_load(mixtral(1, 1, routing)).active_experts, 2, 1e-9);
  }
  EXPECT_NEAR(busiest_load(mixtral(2, 1, uniform)).active_experts, 8 * (1 - 0.75 * 0.75), 1e-9);
}

TEST(Routing, UniformMatchesRandomDraws) {
  for (const std::int64_t tokens : {4, 32, 128}) {
    for (const std::int64_t ep : {2, 8, 64}) {
      const Experts layer = fine_grained(tokens, ep, uniform);
      const ExpertLoad drawn = drawn_load(layer);
      EXPECT_NEAR(busiest_load(layer).rows / drawn.rows, 1, 0.1) << tokens << " " << ep;
      EXPECT_NEAR(busiest_load(layer).active_experts / drawn.active_experts, 1, 0.2) << tokens << " " << ep;
    }
  }
}

TEST(Routing, SkewLoadsOneRankAndLeavesExpertsIdle) {
  EXPECT_GT(busiest_load(fine_grained(4096, 16, skewed)).rows, 2 * busiest_load(fine_grained(4096, 16, uniform)).rows);
  EXPECT_LT(busiest_load(fine_grained(16, 1, skewed)).active_experts, 100);
  EXPECT_NEAR(busiest_load(fine_grained(4096, 16, {Routing::power_law, 1})).rows,
              busiest_load(fine_grained(4096, 16, {Routing::power_law, 1.00001})).rows, 1);
}

TEST(Routing, EveryLoadIsPossible) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 2000; ++trial) {
    const Experts layer = any_layer(random);
    const ExpertLoad load = busiest_load(layer);
    const auto all_rows = static_cast<double>(layer.tokens * layer.top_k);
    EXPECT_GE(load.rows * static_cast<double>(layer.ep), all_rows);
    EXPECT_LE(load.rows, all_rows);
    EXPECT_GE(load.active_experts, 1);
    EXPECT_LE(load.active_experts, std::min(load.rows, load.local_experts));
  }
}

TEST(ExpertsWork, OneTokenReadsTwoOfEightExperts) {
  constexpr std::int64_t matrix = 4096LL * 14336;
  constexpr std::int64_t rows = 2LL * (4096 + 14336) * 2;
  Experts layer = mixtral(1);
  EXPECT_EQ(work_of(layer).read.count, matrix * 2 * 3 * 2 + rows);
  EXPECT_EQ(work_of(layer).write.count, rows);
  EXPECT_EQ(work_of(layer).total_mma_ops(), matrix * 2 * 3 * 2);
  layer.gated = false;
  layer.weight_dtype = DType::int4;
  EXPECT_EQ(work_of(layer).read.count, matrix * 2 + rows);
  layer.moe_tp = 4;
  EXPECT_EQ(work_of(layer).total_mma_ops(), matrix * 2);
}

TEST(ExpertsModel, NoParametersBeatThePhysicalLimit) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 2000; ++trial) {
    const Experts layer = any_layer(random);
    expect_physical(layer, work_of(layer), trial % 2 == 0 ? data_sheet_card() : card_at_bounds(experts_model, random));
  }
}

TEST(ExpertsModel, MoreTokensNeverSaveTime) {
  for (const Routing routing : {Routing{}, uniform, skewed})
    for (const std::int64_t ep : {1, 8, 128})
      for (std::int64_t tokens = 1; tokens < 1'000'000'000; tokens *= 2)
        EXPECT_GE(estimate_of(fine_grained(2 * tokens, ep, routing)).seconds,
                  estimate_of(fine_grained(tokens, ep, routing)).seconds);
}

TEST(ExpertsModel, FewTokensPayForWeightsAndManyForArithmetic) {
  EXPECT_EQ(estimate_of(Experts{}).bound, Bound::latency);
  EXPECT_EQ(estimate_of(mixtral(4)).bound, Bound::memory);
  EXPECT_NEAR(estimate_of(mixtral(4)).seconds / estimate_of(mixtral(1)).seconds, 3.5, 0.5);
  EXPECT_NEAR(estimate_of(mixtral(32)).seconds / estimate_of(mixtral(4)).seconds, 1, 0.05);
  EXPECT_EQ(estimate_of(mixtral(16384)).bound, Bound::matrix);
  EXPECT_NEAR(estimate_of(mixtral(2'000'000'000)).seconds / estimate_of(mixtral(2'000'000)).seconds, 1000, 5);
}

}  // namespace
}  // namespace streamsim::testing
