#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <map>

#include "report/operator_groups.h"
#include "report/text/text.h"
#include "study/compare/compare.h"
#include "support/random_steps.h"

namespace streamsim::testing {
namespace {

std::int64_t left_out_by(const Result& result) { return result.outcome.job.graph->workload().micro_batches.left_out; }

Scenario long_step(int micro_batches, const Settings& more = {}) {
  Settings settings{"model={extends: qwen3-0.6b, layers: 4}",
                    "cluster={device: h100-sxm}",
                    "software=megatron",
                    fmt::format("workload={{phase: train, batch: {}, tokens: 2048}}", micro_batches),
                    "parallel={pp: 2, tp: 2}",
                    "schedule={effort: quick}"};
  settings.insert(settings.end(), more.begin(), more.end());
  return qwen_scenario(settings);
}

// Counts, times and bytes are equal, and sums of reals differ only by rounding.
void expect_same_figures(const Scenario& scenario, const Result& extended, const Result& whole) {
  EXPECT_EQ(extended.makespan(), whole.makespan());
  EXPECT_EQ(extended.outcome.name(), whole.outcome.name());
  EXPECT_EQ(extended.memory.peak(), whole.memory.peak());
  const Metrics ours = metrics_of(scenario, extended, Detail::summary);
  const Metrics theirs = metrics_of(scenario, whole, Detail::summary);
  for (const Metric& metric : theirs) {
    const std::optional<double> expected = theirs.number(metric.key);
    if (!expected || metric.key == "gap" || metric.key == "lower_bound_s") continue;
    EXPECT_NEAR(ours.number(metric.key).value_or(-1), *expected, 1e-10 * std::abs(*expected)) << metric.key;
  }
  EXPECT_NEAR(extended.range.high, whole.range.high, 1e-3 * whole.range.high);
  EXPECT_LE(extended.lower_bound, extended.makespan());
  EXPECT_NEAR(share(extended.lower_bound, whole.lower_bound), 1, 0.02);
  const auto sums = [&](const Result& result) {
    std::map<std::string, std::pair<std::int64_t, Time>> by_name;
    for (const OperatorGroup& group : operator_groups(sides_of(result), result.last_rank()))
      by_name[fmt::format("{} {}", group.op().label(), group.op().kind_name())] = {group.sides[0].calls,
                                                                                   group.sides[0].time};
    return by_name;
  };
  EXPECT_EQ(sums(extended), sums(whole));
}

class SteadyState : public RandomStep {};

TEST_P(SteadyState, AgreesWithRunningEveryMicroBatch) {
  struct Kind {
    const char* layout;
    int round;
    bool can_pair;
  };
  constexpr auto kinds = std::to_array<Kind>({{"pp: 1", 1, true},
                                              {"pp: 2", 1, true},
                                              {"pp: 3", 1, true},
                                              {"pp: 2, vpp: 2", 2, true},
                                              {"pp: 2, pipeline: gpipe", 1, false},
                                              {"pp: 3, pipeline: zero_bubble", 1, false},
                                              {"pp: 2, pipeline: dualpipe", 2, true},
                                              {"pp: 4, pipeline: dualpipe", 2, true}});
  const Kind& kind = kinds.at(GetParam() % kinds.size());
  const bool has_experts = draw(2) == 0;
  const std::string stage = has_experts ? "dp: 2, ep: 2" : any_of({"dp: 2", "dp: 2, tp: 2", "dp: 4, shard_group: 2"});
  const std::string sharding = any_of({"zero1", "zero2", "fsdp"});
  const int replicas = stage.starts_with("dp: 4") ? 4 : 2;
  const int micro_batches = (30 + draw(12)) / kind.round * kind.round;
  Words schedules{"policy: serial", "overlap: none", "rewrites: {gradient_buckets: 32 MiB, prefetch: true}"};
  if (kind.can_pair && GetParam() / kinds.size() % 2 == 1) schedules = {"rewrites: {paired_passes: true}"};
  Settings settings{fmt::format("model={{extends: {}, layers: 4}}", has_experts ? "qwen3-30b-a3b" : "qwen3-0.6b"),
                    "cluster={device: h100-sxm}",
                    fmt::format("parallel={{{}, {}, sharding: {}}}", kind.layout, stage, sharding),
                    fmt::format("workload={{phase: train, batch: {}, tokens: {}, recompute: {}}}",
                                replicas * micro_batches, 128 << 2 * draw(4), any_of({"none", "full"})),
                    fmt::format("schedule={{{}}}", any_of(schedules)),
                    "software=" + any_of({"megatron", "pytorch"})};
  if (draw(4) == 0) settings.emplace_back("cluster.stragglers=[{rank: 1, slowdown: 1.3}]");
  SCOPED_TRACE(join(settings));
  const Scenario scenario = qwen_scenario(settings);
  const Result extended = simulate(scenario);
  const Result whole = simulate(scenario, {.whole_timeline = true});
  EXPECT_EQ(left_out_by(whole), 0);
  expect_same_figures(scenario, extended, whole);
}

INSTANTIATE_TEST_SUITE_P(Seeds, SteadyState, ::testing::Range(0, 32));

// The two replicas have no common period, and the faster one's pace must not be taken for the step's.
TEST(LongStep, KeepsThePaceOfAStraggler) {
  const Result result =
      simulate(qwen_scenario({"model={extends: llama-3.2-1b, layers: 4}", "parallel={dp: 2}",
                              "cluster={device: h100-sxm, stragglers: [{rank: 1, slowdown: 1.15}]}",
                              "workload={phase: train, batch: 8192, tokens: 4096}", "schedule.policy=serial"}));
  EXPECT_LE(result.lower_bound, result.makespan());
  EXPECT_EQ(left_out_by(result), 0);
}

TEST(LongStep, BuildsNoMoreForMoreMicroBatches) {
  for (const char* layout :
       {"{tp: 2}", "{pp: 2}", "{pp: 2, vpp: 2}", "{pp: 2, pipeline: zero_bubble}", "{pp: 2, pipeline: dualpipe}"}) {
    const auto tasks = [&](int micro_batches) {
      return simulate(long_step(micro_batches, {fmt::format("parallel={}", layout), "schedule.overlap=none"}))
          .outcome.job.graph->size();
    };
    EXPECT_EQ(tasks(240), tasks(240'000)) << layout;
  }
}

TEST(LongStep, RunsEverythingWhereNothingCanBeShownToRepeat) {
  EXPECT_GT(left_out_by(simulate(long_step(24))), 0);
  for (const char* setting : {"parallel.pipeline=gpipe", "schedule.policy=heft", "schedule.streams={compute: 2}"})
    EXPECT_EQ(left_out_by(simulate(long_step(24, {setting}))), 0) << setting;
  EXPECT_THAT(refusal(long_step(240'000, {"parallel.pipeline=gpipe"})), ::testing::HasSubstr("240000 micro-batches"));
}

TEST(LongStep, WithoutFoldingEveryMicroBatchRuns) {
  const Scenario scenario = long_step(24);
  const Result unfolded = simulate(scenario, {.fold = false});
  EXPECT_EQ(left_out_by(unfolded), 0);
  EXPECT_EQ(simulate(scenario).makespan(), unfolded.makespan());
}

TEST(LongStep, AComparisonIsOfTheWholeStep) {
  const Scenario scenario = long_step(24, {"schedule.overlap=[weight_gradients]"});
  const Comparison extended = compare(scenario);
  const Comparison whole = compare(scenario, {.whole_timeline = true});
  EXPECT_EQ(extended.speedup(), whole.speedup());
  EXPECT_NEAR(extended.speedup_range.high, whole.speedup_range.high, 1e-9);
  EXPECT_EQ(extended.break_even_slowdown, whole.break_even_slowdown);
  EXPECT_EQ(short_report(scenario, extended), short_report(scenario, whole));
}

TEST(LongStep, TheTextDrawsTheWholePipelineAndSaysWhatItLists) {
  const Scenario scenario = long_step(24);
  const std::string extended = text_report(scenario, simulate(scenario), Detail::summary);
  const std::string whole = text_report(scenario, simulate(scenario, {.whole_timeline = true}), Detail::summary);
  const auto before_the_path = [](const std::string& text) { return text.substr(0, text.find("\nCritical path")); };
  EXPECT_EQ(before_the_path(extended), before_the_path(whole));
  EXPECT_THAT(extended, ::testing::HasSubstr("These are from a step of"));
}

}  // namespace
}  // namespace streamsim::testing
