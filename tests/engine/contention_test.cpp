#include "engine/contention.h"

#include <gtest/gtest.h>

#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

TEST(Sharing, AClaimThatStopsLeavesTheRestToOthers) {
  std::vector<Claim<2>> claims{{{1, 0}, 0.2}, {{1, 0}}, {{0, 0.5}}};
  share_fairly<2>(claims, {1, 1});
  EXPECT_DOUBLE_EQ(claims[0].rate, 0.2);
  EXPECT_DOUBLE_EQ(claims[1].rate, 0.8);
  EXPECT_DOUBLE_EQ(claims[2].rate, 1);
}

std::pair<double, double> rates_beside_a_collective(const Demand& compute, double slowdown) {
  const Demand collective{.links = {1}, .held_sms = 0.2};
  ContentionModel model({.compute_slowdown = slowdown});
  model.solve(std::array{&compute, &collective});
  return {model.rate(0), model.rate(1)};
}

TEST(Contention, CommunicationKeepsItsSms) {
  const auto [compute, collective] = rates_beside_a_collective({.sms = 1}, 1.25);
  EXPECT_DOUBLE_EQ(compute, 0.8 / 1.25);
  EXPECT_DOUBLE_EQ(collective, 1);
}

TEST(Contention, DisplacedBlocksNeedAWholeWave) {
  EXPECT_DOUBLE_EQ(rates_beside_a_collective({.sms = 1, .blocks = 1}, 1).first, 0.5);
  EXPECT_DOUBLE_EQ(rates_beside_a_collective({.sms = 0.7, .blocks = 0.7}, 1).first, 1);
}

TEST(Contention, FinishTimesMoveWhenTheRunningSetChanges) {
  // 10 and 30 us alone. They share the memory until the first ends at 20 us; the second then has 20 us left.
  const auto placed =
      placed_on(run_graph("{ops: [{name: a, op: custom, read_bytes: 20 MB, stream: s0}, {name: b, op: custom, "
                          "read_bytes: 60 MB, stream: s1}]}",
                          {"timing.contention=shared"}));
  EXPECT_NEAR(placed.at("a").end_us, 20, 1e-4);
  EXPECT_NEAR(placed.at("b").end_us, 40, 1e-4);
}

TEST(Contention, ACollectiveGoesAtThePaceOfItsSlowestRank) {
  // Each takes 10 us alone. Rank 1 has both on its link, which halves the speed for ranks 0 and 2 as well.
  const Result result = run_graph(
      "{ops: [{name: a, op: all_reduce, bytes: 1 MB, ranks: [0, 1], stream: s0},"
      " {name: b, op: all_reduce, bytes: 1 MB, ranks: [1, 2], stream: s1}]}",
      {"timing.contention=shared"});
  EXPECT_NEAR(placed_on(result, 0).at("a").end_us, 20, 1e-4);
}

}  // namespace
}  // namespace streamsim::testing
