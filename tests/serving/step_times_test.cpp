#include "serving/step_times.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

StepSimulator simulator_of(const Settings& settings) {
  const Scenario replica = qwen_scenario(settings);
  return {replica, model_step(replica)};
}

// A third of the steps only decode, a third only read prompts, and a third do both.
TEST(StepTimes, StayCloseToSimulatedSteps) {
  constexpr int samples = 90;
  StepTimeCache cache;
  StepTimes times(simulator_of({"software=vllm"}), cache);
  std::mt19937 engine(1);
  const auto up_to = [&](double most) { return std::llround(std::pow(most, static_cast<double>(engine()) * 0x1p-32)); };
  double mean = 0;
  double worst = 0;
  for (int sample = 0; sample < samples; ++sample) {
    StepShape shape;
    if (sample % 3 != 0) shape.decodes = up_to(512);
    shape.decode_keys = shape.decodes * (16 + up_to(16'384));
    for (std::int64_t prompts = sample % 3 == 1 ? 0 : up_to(4); prompts > 0; --prompts) {
      const std::int64_t tokens = up_to(4096);
      shape.add_chunk(tokens, up_to(16'384));
    }
    const double error = std::abs(times(shape).stages[0] / times.simulator().time_of_every_layer(shape).stages[0] - 1);
    mean += error / samples;
    worst = std::max(worst, error);
  }
  RecordProperty("mean", std::to_string(mean));
  RecordProperty("worst", std::to_string(worst));
  EXPECT_LT(mean, 0.02);
  EXPECT_LT(worst, 0.15);
}

TEST(StepTimes, ShortPromptsOnLongCachesEachReadTheirOwn) {
  StepTimeCache cache;
  StepTimes times(simulator_of({"software=vllm"}), cache);
  StepShape shape;
  for (int prompt = 0; prompt < 64; ++prompt) shape.add_chunk(8, 30'000);
  const double whole = seconds(times.simulator().simulated(Phase::prefill, 64, 8, 30'000).makespan());
  EXPECT_NEAR(times(shape).stages[0], whole, 0.15 * whole);
}

TEST(StepSimulator, AMixedStepCostsMoreThanEachPartAndLessThanBoth) {
  for (const std::string model :
       {"qwen3-32b", "deepseek-v3.2", "gpt-oss-120b", "qwen3-next-80b-a3b", "nemotron-h-56b"}) {
    const StepSimulator steps = simulator_of({"model=" + model, "software={extends: vllm, cuda_graphs: all}"});
    const auto time_of = [&](StepShape shape, std::int64_t prompt) {
      shape.add_chunk(prompt, 0);
      return steps.time_of(shape).stages[0];
    };
    const StepShape decodes{.decodes = 64, .decode_keys = std::int64_t{64} * 8192};
    const double mixed = time_of(decodes, 1024);
    EXPECT_GT(mixed, std::max(time_of(decodes, 0), time_of({}, 1024))) << model;
    EXPECT_LT(mixed, time_of(decodes, 0) + time_of({}, 1024)) << model;
  }
}

}  // namespace
}  // namespace streamsim::testing
