#include <gtest/gtest.h>

#include "study/compare/compare.h"
#include "support/random_steps.h"

namespace streamsim::testing {
namespace {

// It is no slower, unless that buys a fit, and gives up no fit.
void expect_no_loss(const Result& wider, const Result& narrower) {
  EXPECT_LE(std::pair(!wider.memory.fits(), wider.makespan().count),
            std::pair(!narrower.memory.fits(), narrower.makespan().count))
      << wider.outcome.name() << " against " << narrower.outcome.name();
}

class ASearch : public RandomStep {
 protected:
  // With room to spare, with too little for some schedules, or with too little for any.
  Settings capped(Settings settings) {
    const std::array factors{100.0, 1.05, 0.95, 0.6, -0.01};
    settings.push_back(cap_for(run(settings, {"schedule.policy=serial"}).memory, factors.at(draw(factors.size()))));
    return settings;
  }

  static Result run(const Settings& settings, const Settings& more = {}) {
    return simulate(with(settings, more), {.finds_largest_batch = false});
  }
};

TEST_P(ASearch, LosesNeitherToSerialNorAsAComparison) {
  const Settings settings = capped(draw(2) == 0 ? training() : inference());
  SCOPED_TRACE(join(settings, " "));
  const Result plain = run(settings);
  const Comparison compared = compare(qwen_scenario(settings), {.finds_largest_batch = false});
  expect_no_loss(plain, compared.single);
  expect_no_loss(compared.multi, plain);
  for (const Candidate& candidate : compared.multi.candidates)
    if (candidate.fits || !compared.multi.memory.fits()) {
      EXPECT_LE(compared.multi.makespan(), candidate.makespan) << candidate.name;
      EXPECT_EQ(candidate.fits, compared.multi.memory.fits()) << candidate.name;
    }
}

TEST_P(ASearch, OfInferenceLosesNothingByMoreRewrites) {
  const Settings settings = capped(inference());
  SCOPED_TRACE(join(settings, " "));
  expect_no_loss(
      run(settings, {"schedule.overlap=[split_batch, chunks, fused_collectives]"}),
      run(settings, {"schedule.overlap=" + any_of({"split_batch", "chunks", "[chunks, fused_collectives]"})}));
}

INSTANTIATE_TEST_SUITE_P(Seeds, ASearch, ::testing::Range(0, 100));

TEST(ASearchThatCannotFit, TakesTheFastest) {
  // The first matmul's 2 MB pass the cap. One stream would need no more, and overlap needs 4 MB.
  const Result result = run_graph(
      "{ops: [{name: a, op: matmul, m: 1000, n: 1000, k: 1, time: 10 us},"
      " {name: sa, op: comm, time: 10 us, inputs: [none, a]},"
      " {name: b, op: matmul, m: 1000, n: 1000, k: 1, time: 10 us},"
      " {name: sb, op: comm, time: 10 us, inputs: [none, b]}], inputs: {none: {shape: [1]}}}",
      {"schedule.memory_cap=1 MB"});
  EXPECT_FALSE(result.memory.fits());
  EXPECT_EQ(in_us(result.makespan()), 30);
}

TEST(AComparison, OfTrainingTriesWhatARunDoes) {
  const Scenario step =
      qwen_scenario({"cluster.device=b200-sxm", "model=qwen3.5-27b", "workload={phase: train, batch: 4, tokens: 1024}",
                     "parallel={tp: 4, dp: 4, sequence_parallel: true, sharding: zero2}"});
  expect_no_loss(compare(step).multi, simulate(step));
}

}  // namespace
}  // namespace streamsim::testing
