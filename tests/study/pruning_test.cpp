#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/error.h"
#include "frontends/model/parallel/layout.h"
#include "frontends/model/summary/describe.h"
#include "frontends/model/summary/model_summary.h"
#include "study/plan/layouts.h"
#include "study/plan/step_estimate.h"
#include "support/random_steps.h"

namespace streamsim::testing {
namespace {

class Pruning : public RandomStep {
 protected:
  Document small_cluster() {
    const bool has_experts = draw(3) == 0;
    const std::string model = has_experts ? "{extends: qwen3-30b-a3b, layers: 4, vocab: 32768}"
                                          : fmt::format(
                                                "{{layers: {}, hidden: 2048, heads: 2, head_dim: 128, ffn: "
                                                "8192, vocab: {}}}",
                                                4 + draw(3), 8192 << 2 * draw(2));
    const std::string device = any_of({"h100-sxm", "a100-sxm", "l40s"});
    const int devices = has_experts ? 2 : 4;
    const int batch = 4 << draw(2);
    const int tokens = 512 << draw(3);
    return Document::from_text(
        fmt::format("model: {}\ncluster: {{device: {}, devices: {}}}\nworkload: {{phase: train, batch: {}, tokens: {}, "
                    "micro_batch: 1}}\nschedule: {{overlap: {}}}\n",
                    model, device, devices, batch, tokens, any_of({"none", "[prefetch]"})));
  }

  // All that a plan could choose.
  static std::vector<Scenario> every_layout(const Document& document) {
    const Scenario outline = outline_of(document);
    std::vector<Scenario> all;
    for (const Combination& layout : step_layouts(document, outline, outline.cluster.devices)) {
      const Document laid_out = document.with_values(layout);
      const ModelStep step = model_step(laid_out.scenario());
      for (const TrainingVariant& variant : training_variants_of(laid_out, step)) {
        try {
          check_layout(variant.applied_to(step), outline.cluster.device);
        } catch (const ScenarioError&) {
          continue;
        }
        all.push_back(laid_out.with_values(variant.settings(step)).scenario());
      }
    }
    return all;
  }

  static void expect_within_the_margins(const Scenario& scenario, const Result& result) {
    const ModelStep& step = model_step(scenario);
    const StepEstimate estimate = estimate_step(step, scenario, profile_of(scenario, one_stage(step, true)));
    const StepEstimate bound = bound_step(step, profile_of(scenario, one_stage(step, false)), false);
    const Bytes state = least_state(step, model_summary(result).model);
    SCOPED_TRACE(fmt::format("{}; {}", describe_layout(step), describe_workload(step.workload)));
    EXPECT_LE(share(estimate.time, result.makespan()), time_margin);
    EXPECT_LE(share(bound.time, result.makespan()), time_margin);
    EXPECT_LE(share(estimate.memory, result.memory.peak()), memory_margin);
    EXPECT_LE(share(bound.memory + state, result.memory.peak()), memory_margin);
    EXPECT_LE(state, result.memory.peak() - result.memory.activations);
    // An estimate that is too low prunes nothing, but it wastes a simulation.
    EXPECT_GE(share(estimate.time, result.makespan()), 0.5);
    EXPECT_GE(share(estimate.memory, result.memory.peak()), 0.5);
  }
};

// The cap on memory is the peak of one of the layouts, so that it decides, and some fit with nothing to spare.
TEST_P(Pruning, NoPrunedLayoutBeatsTheWinner) {
  const Document document = small_cluster();
  SCOPED_TRACE(document.to_yaml());
  std::vector<std::pair<Bytes, Time>> simulated;
  for (const Scenario& scenario : every_layout(document)) {
    const Result result = simulate(scenario);
    expect_within_the_margins(scenario, result);
    simulated.emplace_back(result.memory.peak(), result.makespan());
  }
  const Bytes cap = simulated[draw(static_cast<int>(simulated.size()))].first;
  const Plan plan = make_plan(document.with({fmt::format("schedule.memory_cap={} B", cap.count)}));
  ASSERT_FALSE(plan.ranked.empty());
  for (const auto& [memory, time] : simulated)
    EXPECT_TRUE(memory > cap || time >= plan.ranked[0].performance->times[step_time]);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Pruning, ::testing::Range(0, 6));

// With 1 s forward and 2 s back on each of 4 stages, 1F1B takes (8 + 3) * 3 s, and the first stage holds 4
// micro-batches.
TEST(CoarseStep, RunsThePipelinesOwnOrder) {
  const Scenario scenario = qwen_scenario({"model={extends: qwen3-0.6b, layers: 4}", "cluster={device: h100-sxm}",
                                           "workload={phase: train, batch: 8, tokens: 16}", "parallel={pp: 4}"});
  const Profile profile{{.micro_batch_s = 3, .step_s = 0.5, .state_bytes = 1e9, .activation_bytes = 1e6}, {}};
  const StepEstimate estimate = estimate_step(model_step(scenario), scenario, profile);
  EXPECT_NEAR(seconds(estimate.time), 33.5, 0.01);
  EXPECT_NEAR(estimate.memory.real(), 1e9 + 4e6, 10);
  EXPECT_EQ(bound_step(model_step(scenario), profile, true).time, from_seconds(33));
}

}  // namespace
}  // namespace streamsim::testing
