#include "study/compare/compare.h"

#include <gtest/gtest.h>

#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

TEST(Compare, ALargePrefillGainsFromARewrite) {
  const Comparison found = compare(qwen_scenario());
  EXPECT_GT(found.speedup(), 1.02);
  EXPECT_LT(found.speedup(), 1.4);
  EXPECT_NE(found.multi.outcome.rewrites, Rewrites{});
  EXPECT_LE(found.multi.lower_bound, found.multi.makespan());
  EXPECT_EQ(found.multi.serial_makespan, found.single.makespan());
}

TEST(Compare, AChainGainsNothing) {
  const Comparison found = compare(qwen_scenario({"schedule.overlap=none"}));
  EXPECT_EQ(found.speedup(), 1);
  EXPECT_EQ(found.multi.outcome.policy, Policy::serial);
}

TEST(Compare, ASmallDecodeBatchIsNotSplit) {
  const Comparison found = compare(qwen_scenario({"workload={phase: decode, batch: 8, context: 1024}"}));
  EXPECT_EQ(found.multi.outcome.rewrites.split_batch, 1);
}

TEST(Compare, OneStreamStaysWhereAnEventCostsMoreThanOverlapGains) {
  EXPECT_EQ(compare(graph_scenario(timed_graph("a; b=comm; c a b"))).speedup(), 1.5);
  EXPECT_EQ(compare(graph_scenario(timed_graph("a; b=comm; c a b"), {"schedule.sync_overhead=50 us"})).speedup(), 1);
}

TEST(Compare, ThreadsChangeNothing) {
  const Comparison one = compare(qwen_scenario(), {.jobs = 1});
  const Comparison three = compare(qwen_scenario(), {.jobs = 3});
  EXPECT_EQ(one.multi.makespan(), three.multi.makespan());
  EXPECT_EQ(one.multi.outcome.name(), three.multi.outcome.name());
}

}  // namespace
}  // namespace streamsim::testing
