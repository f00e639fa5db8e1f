// The figures that people compare, and the limits that are not the devices' speed.
#include <gmock/gmock.h>

#include "serving/step_time_cache.h"
#include "serving/toy_server.h"

namespace streamsim::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

TEST(ServingFigures, TheSteadyRateOfWavesIsThatOfOneWave) {
  // Ten prompts take a step each, and then all take ten steps together: 110 tokens in 40 ms.
  const ServingResult waves =
      served("{count: 30, input_tokens: 100, output_tokens: 11}",
             {"workload.max_batch=10", "workload.max_batch_tokens=100", "software.prompts_first=true"});
  EXPECT_NEAR(waves.steady.value().output_tokens_per_s, 110 / 0.04, 10);
}

TEST(ServingFigures, AFullDecodePoolHasAQueueAndASteadyRate) {
  const ServingResult split = served("{count: 40, input_tokens: 8, output_tokens: 101}",
                                     {"workload.pools={prefill: {}, decode: {max_batch: 4}}"});
  EXPECT_NEAR(split.steady.value().output_tokens_per_s, 4 / 0.002, 20);
  EXPECT_EQ(split.peak_queue, 40);
}

TEST(ServingFigures, TheGapsBetweenTokensAddUpToEachAnswer) {
  for (const Settings& settings :
       {Settings{"software.prompts_first=true"}, Settings{"workload.pools={prefill: {}, decode: {max_batch: 4}}"},
        Settings{"parallel.pp=2"}, with_small_cache({})}) {
    const ServingResult result = served("{count: 40, input_tokens: 100, output_tokens: 200, rate: 100/s}", settings);
    EXPECT_NEAR(in_us(result.itl.mean), in_us(result.tpot.mean), 0.01) << settings.front();
  }
}

TEST(ServingFigures, AFrontEndThatHoldsTheLoadBackIsNamed) {
  const std::string requests = "{count: 50, input_tokens: 8, output_tokens: 2}";
  EXPECT_THAT(served(requests, {"software.frontend_time=10 ms"}).warnings, Contains(HasSubstr("frontend_time")));
  EXPECT_THAT(served(requests, {"software.frontend_time=10 us"}).warnings, ::testing::IsEmpty());
}

TEST(ServingFigures, ARejectedRequestMissesTheGoals) {
  const ServingResult result =
      served("{count: 40, input_tokens: {min: 1, max: 2000}, output_tokens: 2}", with_small_cache({}));
  ASSERT_GT(result.rejected, 0);
  EXPECT_NEAR(result.attainment(), static_cast<double>(result.completed) / 40, 1e-9);
}

TEST(ServingFigures, SharedStepsChangeNothing) {
  StepTimeCache cache;
  serve(toy("{count: 9, input_tokens: 500, output_tokens: 20}"), {.caches = {&cache}});
  const Scenario next = toy("{count: 20, input_tokens: 300, output_tokens: 50}", {"workload.replicas=2"});
  const ServingResult shared = serve(next, {.caches = {&cache}});
  const ServingResult alone = serve(next);
  EXPECT_EQ(shared.makespan, alone.makespan);
  EXPECT_EQ(shared.tpot_range.high, alone.tpot_range.high);
}

}  // namespace
}  // namespace streamsim::testing
