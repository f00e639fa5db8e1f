// Fails when the predictions move away from the published runs in scenarios/runs. Each limit lies a little above the
// figure in docs/accuracy.md; lower it when that figure falls.
#include <gtest/gtest.h>

#include <algorithm>

#include "study/validate/validate.h"

namespace streamsim {
namespace {

struct AccuracyLimit {
  std::string key;
  std::int64_t runs;
  double mean;
  double worst;
};

void expect_accuracy(const std::string& file, std::int64_t most_that_do_not_fit,
                     const std::vector<AccuracyLimit>& limits) {
  const Validation validation = validate(read_runs({.path = STREAMSIM_ROOT "/scenarios/runs/" + file}));
  EXPECT_EQ(validation.count(RunStatus::refused), 0);
  EXPECT_LE(validation.count(RunStatus::does_not_fit), most_that_do_not_fit);
  EXPECT_EQ(validation.scores.size(), limits.size());
  for (const AccuracyLimit& limit : limits) {
    const auto score = std::ranges::find(validation.scores, limit.key, &KeyScore::key);
    ASSERT_NE(score, validation.scores.end()) << limit.key;
    EXPECT_EQ(score->count, limit.runs) << limit.key;
    EXPECT_LE(score->mean, limit.mean) << limit.key;
    EXPECT_LE(score->worst, limit.worst) << limit.key;
  }
}

TEST(Accuracy, OnRunsOfTheFit) {
  expect_accuracy("fitted.yaml", 3,
                  {{"makespan_s", 20, 0.07, 0.27},
                   {"memory.peak_bytes", 4, 0.01, 0.02},
                   {"serving.output_tokens_per_s", 3, 0.16, 0.26},
                   {"serving.tpot_s.mean", 10, 0.065, 0.19},
                   {"serving.ttft_s.mean", 10, 0.24, 0.74}});
}

TEST(Accuracy, OnRunsHeldOut) { expect_accuracy("held-out.yaml", 0, {{"makespan_s", 2, 0.29, 0.45}}); }

}  // namespace
}  // namespace streamsim
