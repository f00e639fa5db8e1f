#include <gtest/gtest.h>

#include "frontends/model/spec/model_step.h"
#include "frontends/model/summary/model_summary.h"
#include "support/random_steps.h"

namespace streamsim::testing {
namespace {

bool fits_with(Scenario scenario, std::int64_t batch) {
  ModelStep step = model_step(scenario);
  step.workload.batch = batch;
  scenario = with_step(std::move(scenario), std::move(step));
  return simulate(scenario, {.finds_largest_batch = false}).memory.fits();
}

void expect_the_largest(const Scenario& scenario) {
  const std::int64_t largest = model_summary(simulate(scenario)).largest_batch.value();
  const ModelStep& step = model_step(scenario);
  // A pipeline that is cut by `micro_batch` may hold up to a micro-batch more than the answer.
  const std::int64_t slack = step.parallel.pp > 1 ? step.parallel.dp * step.workload.micro_batch.value_or(0) : 0;
  EXPECT_TRUE(largest == 0 || fits_with(scenario, largest)) << largest;
  for (const std::int64_t more : {slack + 1, slack + step.parallel.dp + largest / 30})
    EXPECT_FALSE(fits_with(scenario, largest + more)) << largest << " and " << more << " more";
}

class LargestBatch : public RandomStep {};

TEST_P(LargestBatch, FitsAndALargerOneDoesNot) {
  Settings settings = inference();
  settings.push_back(cap_for(simulate(qwen_scenario(settings)).memory, 0.5 + draw(60) / 10.0));
  settings.push_back(
      any_of({"schedule.policy=search", "schedule.policy=search", "schedule.policy=serial", "schedule.policy=roles",
              "schedule.policy=heft", "schedule.overlap=[split_batch, chunks]"}));
  SCOPED_TRACE(join(settings, " "));
  expect_the_largest(qwen_scenario(settings));
}

INSTANTIATE_TEST_SUITE_P(Seeds, LargestBatch, ::testing::Range(0, 200));

TEST(LargestBatchOf, APipelineIsTheSameFromAnyBatch) {
  const auto from = [](int batch) {
    return qwen_scenario(
        {"model=llama-3.1-8b", "parallel={pp: 4}", "workload.tokens=2048", "workload.batch=" + std::to_string(batch)});
  };
  expect_the_largest(from(1));
  EXPECT_EQ(model_summary(simulate(from(1))).largest_batch, model_summary(simulate(from(5000))).largest_batch);
}

TEST(LargestBatchOf, SkewedRoutingFits) {
  expect_the_largest(qwen_scenario({"model=gpt-oss-20b", "parallel={tp: 8, ep: 8}",
                                    "workload={phase: prefill, batch: 1, tokens: 2048, routing: power_law_1.2}"}));
}

TEST(LargestBatchOf, AFixedSplitFits) {
  expect_the_largest(
      qwen_scenario({"model.layers=4", "schedule.rewrites={split_batch: 2}", "schedule.memory_cap=4 GB"}));
}

TEST(LargestBatchOf, WeightsThatDoNotFitIsZero) {
  EXPECT_EQ(model_summary(simulate(qwen_scenario({"parallel={pp: 2}", "schedule.memory_cap=10 GB"}))).largest_batch, 0);
}

}  // namespace
}  // namespace streamsim::testing
