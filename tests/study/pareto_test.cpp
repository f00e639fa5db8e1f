#include <fmt/core.h>
#include <gmock/gmock.h>

#include "report/studies/pareto.h"

namespace streamsim {
namespace {

using ::testing::HasSubstr;

Document frontier_question(const Words& settings = {}) {
  return Document::from_text(
      "cluster: {device: h100-sxm}\nmodel: {layers: 4, hidden: 4096, heads: 1, head_dim: 128, ffn: 16384, vocab: "
      "1024}\n"
      "software: {extends: vllm, frontend_time: 0.1 ms}\nschedule: {policy: serial}\n"
      "workload: {phase: serve, max_batch: 32, requests: {input_tokens: 1024, output_tokens: 32, rate: 1/s}}\n"
      "plan: {max_devices: 3}\n",
      settings);
}

const SteadyRates& rates_at(const Option& point) { return *point.performance->steady; }

TEST(Pareto, NoPointBeatsAnotherAndEachRunsAgain) {
  const Frontier frontier = make_frontier(frontier_question());
  ASSERT_GT(frontier.points.size(), 4);
  ASSERT_EQ(frontier.curves.size(), 2);
  for (const Curve& curve : frontier.curves) {
    for (const Option& point : curve.points) {
      EXPECT_EQ(point.layouts.size(), curve.is_split ? 2 : 1);
      EXPECT_LE(point.performance->devices, 3);
      for (const Option& best : frontier.points)
        EXPECT_FALSE(rates_at(point).tokens_per_s_per_user > rates_at(best).tokens_per_s_per_user &&
                     rates_at(point).tokens_per_s_per_device > rates_at(best).tokens_per_s_per_device);
    }
    const Option& middle = curve.points[curve.points.size() / 2];
    const RunResult again =
        answer(Document::from_text(frontier.document.with_values(middle.settings).to_yaml()).scenario());
    EXPECT_EQ(serving_of(again)->steady->tokens_per_s_per_device, rates_at(middle).tokens_per_s_per_device);
  }
  const std::size_t points = frontier.curves[0].points.size() + frontier.curves[1].points.size();
  EXPECT_EQ(std::ranges::count(csv_report(frontier), '\n'), points + 1);
  EXPECT_EQ(pareto_page(frontier).sections[0].plots.at(0).series.size(), 2);
}

TEST(Pareto, KeepsToTheLimitsAndPacesRequestsForOneOnTheFirstToken) {
  const Frontier frontier =
      make_frontier(frontier_question({"parallel.tp=1", "plan.limits={ttft_p99: 40 ms, tpot_p99: 4 ms}"}));
  ASSERT_GT(frontier.points.size(), 1);
  for (const Option& point : frontier.points) {
    EXPECT_LE(point.performance->times[ttft_p99], microseconds(40'000));
    EXPECT_LE(point.performance->times[tpot_p99], microseconds(4'000));
    EXPECT_EQ(point.settings.back().key, "workload.requests.rate");
    if (point.performance->times[ttft_p99] > microseconds(20'000)) {
      EXPECT_EQ(point.performance->submitted, 6000);
    }
  }
  EXPECT_THAT(text_report(frontier), HasSubstr("ttft_p99  tpot_p99"));
}

TEST(Pareto, SaysWhyItHasNoPoints) {
  const Frontier frontier = make_frontier(frontier_question({"parallel.tp=1", "plan.limits.tpot_p99=1 us"}));
  EXPECT_TRUE(frontier.points.empty());
  EXPECT_THAT(text_report(frontier), HasSubstr("over 1"));
}

TEST(Pareto, RefusesAStepAndAnswersOfOneToken) {
  for (const char* setting : {"workload={phase: decode}", "workload.requests.output_tokens=1",
                              "plan.vary={workload.requests.concurrency: [1]}"})
    EXPECT_THROW(make_frontier(frontier_question({setting})), InputError) << setting;
}

TEST(Pareto, CanBeCancelled) {
  std::size_t done = 0;
  const Monitor monitor{[&](std::size_t now, std::size_t) { done = now; }, [&] { return done >= 2; }};
  EXPECT_THROW(make_frontier(frontier_question(), {.monitor = monitor}), Cancelled);
  EXPECT_EQ(done, 2);
}

TEST(Pareto, ShortRequestsGetClientsUntilTheFrontEndIsFull) {
  const Frontier frontier = make_frontier(
      frontier_question({"plan.max_devices=1", "software={extends: vllm, frontend_time: 4 ms, request_time: 50 ms}",
                         "workload.requests={input_tokens: 64, output_tokens: 8}"}));
  EXPECT_NEAR(rates_at(frontier.points.at(0)).tokens_per_s_per_device, 8 / 0.004, 200);
}

}  // namespace
}  // namespace streamsim
