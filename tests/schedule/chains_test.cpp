#include <gtest/gtest.h>

#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

const std::string nested = "a; b; c b; d c; e c; f d e; g; h g; i h; z a f i";

TEST(Wavefront, BarriersPartWavesOfChains) {
  // a | b c | g h i, then d | e, then f z.
  const Result result = run_timed(nested, {"schedule.policy=wavefront"});
  EXPECT_EQ(in_us(result.makespan()), 60);
  EXPECT_EQ(result.syncs.streams, 3);
  EXPECT_EQ(result.syncs.barriers, 2);
  EXPECT_EQ(result.syncs.waits, 0);
}

TEST(Wavefront, AnImpliedEdgeDoesNotBreakAChain) {
  EXPECT_EQ(run_timed("a; b a; c a b", {"schedule.policy=wavefront"}).syncs.streams, 1);
}

TEST(Asap, ReachesTheLongestPathWithoutBarriers) {
  const Result result = run_timed(nested, {"schedule.policy=asap"});
  EXPECT_EQ(in_us(result.makespan()), 50);
  EXPECT_EQ(result.syncs.barriers, 0);
}

TEST(Asap, ReusesAStreamThatIsSureToBeDone) {
  EXPECT_EQ(run_timed("a; b; m a b; c m; d m; z c d", {"schedule.policy=asap"}).syncs.streams, 2);
}

TEST(Chains, KeepToGivenStreams) {
  for (const std::string policy : {"wavefront", "asap"})
    EXPECT_EQ(in_us(run_timed("a; b; c; d", {"schedule.policy=" + policy, "schedule.streams={compute: 2}"}).makespan()),
              20);
}

}  // namespace
}  // namespace streamsim::testing
