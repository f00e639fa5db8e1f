#include <gtest/gtest.h>

#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

TEST(Synchronise, NoEventIsRedundant) {
  const std::map<std::string, int> fewest{{"a; r=comm a; b r", 2},
                                          {"a; b; r=comm a b; z r", 2},
                                          {"a; r=comm a; b r; c r; z b c", 2},
                                          {"a; r=comm a; b a; s=comm b; c s; z c r", 3},
                                          {"a; b a; r=comm b; s=comm a; c r; z c s", 3}};
  for (const auto& [text, events] : fewest) {
    const SyncCounts syncs = run_timed(text, {"schedule.policy=roles"}).syncs;
    EXPECT_EQ(syncs.records, events) << text;
    EXPECT_EQ(syncs.waits, events) << text;
  }
}

TEST(Synchronise, AThirdStreamCanCarryADependency) {
  const Result result =
      run_timed("a; b a; c a b", {"graph.ops.0.stream=x", "graph.ops.1.stream=y", "graph.ops.2.stream=z"});
  EXPECT_EQ(result.syncs.waits, 2);
}

TEST(Policies, HeftStartsTheLongPathFirst) {
  const std::string graph = "idle:20; a; r:30=comm a; z r";
  EXPECT_EQ(in_us(run_timed(graph, {"schedule.policy=serial"}).makespan()), 70);
  EXPECT_EQ(in_us(run_timed(graph, {"schedule.policy=roles"}).makespan()), 70);
  EXPECT_EQ(in_us(run_timed(graph, {"schedule.policy=heft"}).makespan()), 50);
}

TEST(Policies, HeftFillsAGap) {
  EXPECT_EQ(placed_on(run_timed("a; r:30=comm a; z:40 r; small:5", {"schedule.policy=heft"})).at("small").start_us, 10);
}

TEST(LowerBound, IsTheLongestPathOrAStreamsLoadBetweenItsHeadAndTail) {
  EXPECT_EQ(in_us(run_timed("a; r:30=comm a; z r; b").lower_bound), 50);
  EXPECT_EQ(in_us(run_timed("a:1; r=comm a; s=comm a; z:2 r s").lower_bound), 23);
}

}  // namespace
}  // namespace streamsim::testing
