#include "study/plan/plan.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "frontends/model/spec/model_step.h"
#include "report/html/study_pages.h"
#include "report/studies/plan.h"
#include "serving/serve.h"
#include "study/answer.h"

namespace streamsim {
namespace {

using ::testing::Contains;
using ::testing::Field;
using ::testing::HasSubstr;

constexpr std::string_view small_model =
    "model: {layers: 4, hidden: 2048, heads: 4, head_dim: 128, ffn: 8192, vocab: 8192}\n";

Document document_of(std::string_view rest, const Words& settings = {}) {
  return Document::from_text(fmt::format("{}{}", small_model, rest), settings);
}

Document training(const Words& settings = {}) {
  return document_of(
      "cluster: {device: h100-sxm, devices: 4}\n"
      "workload: {phase: train, batch: 8, tokens: 2048, micro_batch: 1}\n",
      settings);
}

Document prefill(const Words& settings = {}) {
  return document_of(
      "cluster: {device: h100-sxm}\nworkload: {phase: prefill, batch: 8, tokens: 4096}\n"
      "schedule: {effort: quick}\nplan: {max_devices: 8}\n",
      settings);
}

Document serving(const Words& settings = {}) {
  return document_of(
      "cluster: {device: h100-sxm}\nschedule: {policy: serial}\n"
      "workload: {phase: serve, requests: {count: 600, input_tokens: 4096, output_tokens: 4, rate: 600/s}}\n"
      "plan: {max_devices: 8, limits: {ttft_p99: 80 ms}}\n",
      settings);
}

RunResult rerun(const Plan& plan, const Option& option) {
  return answer(Document::from_text(plan.document.with_values(option.settings).to_yaml()).scenario());
}

std::string limit_of(Time time) { return fmt::format("plan.limits.step_time={} us", seconds(time) * 1e6); }

std::string refusal_of(const Document& document) {
  try {
    make_plan(document);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Plan, NeverPicksALayoutThatWouldNotLoad) {
  // 1,280 columns are 10 blocks, which 4 ranks cannot share.
  const Plan plan =
      make_plan(prefill({"model.ffn=1280", "precision={weights: fp8, scale_group: 16384}", "parallel.tp=4"}));
  EXPECT_TRUE(plan.ranked.empty());
  EXPECT_THAT(plan.rejected, Contains(Field(&Option::reason, HasSubstr("320 wide"))));
}

TEST(Plan, TrainingFindsTheBestOfAnExhaustiveSearch) {
  Time best = from_seconds(1e3);
  for (const char* layout : {"tp: 1", "tp: 2", "tp: 4", "pp: 2", "pp: 2, vpp: 2", "pp: 4", "tp: 2, pp: 2"})
    for (const char* sharding : {"none", "zero1", "zero2", "fsdp"})
      best = std::min(
          best,
          simulate(training({fmt::format("parallel={{{}, sharding: {}}}", layout, sharding)}).scenario()).makespan());
  const Plan plan = make_plan(training());
  ASSERT_FALSE(plan.ranked.empty());
  EXPECT_LE(plan.ranked[0].performance->times[step_time], best);
  EXPECT_EQ(std::get<Result>(rerun(plan, plan.ranked[0])).makespan(), plan.ranked[0].performance->times[step_time]);
  EXPECT_EQ(plan.binding, "devices");
}

TEST(Plan, WrittenKeysArePinned) {
  const Plan plan = make_plan(training({"parallel={tp: 4}", "workload.recompute=full", "plan.device_types=[l40s]"}));
  ASSERT_FALSE(plan.ranked.empty());
  for (const Option& option : plan.ranked) {
    const Scenario scenario = plan.document.with_values(option.settings).scenario();
    EXPECT_EQ(model_step(scenario).parallel.tp, 4);
    EXPECT_EQ(model_step(scenario).workload.recompute, Recompute::full);
    EXPECT_EQ(scenario.cluster.device.name, "h100-sxm");
  }
  EXPECT_THAT(plan.spec.pinned, Contains("cluster.device"));
}

TEST(Plan, ALimitSetsTheDevicesAndSlowerKernelsRaiseThem) {
  const Time on_two = simulate(prefill({"parallel.dp=2"}).scenario()).makespan();
  const Plan plan = make_plan(prefill({limit_of(on_two.scaled(1.01))}));
  ASSERT_FALSE(plan.ranked.empty());
  EXPECT_EQ(plan.ranked[0].performance->devices, 2);
  EXPECT_EQ(plan.binding, "step_time");
  EXPECT_EQ(plan.slower->winner.rejection, RejectReason::limit);
  EXPECT_NEAR(share(plan.slower->winner.performance->times[step_time], plan.ranked[0].performance->times[step_time]),
              plan.slower->scale, 0.01);
  const Result winner = std::get<Result>(rerun(plan, plan.ranked[0]));
  EXPECT_DOUBLE_EQ(plan.slower->scale, winner.range.high / seconds(winner.makespan()));
  EXPECT_GT(plan.slower->best->performance->devices, 2);
  ASSERT_GT(plan.frontier.size(), 2);
  for (std::size_t i = 1; i < plan.frontier.size(); ++i) {
    EXPECT_GT(plan.frontier[i].performance->devices, plan.frontier[i - 1].performance->devices);
    EXPECT_LT(plan.frontier[i].performance->times[step_time], plan.frontier[i - 1].performance->times[step_time]);
  }
}

TEST(Plan, AnyCountOfDevicesIsTried) {
  const Document nine = prefill({"workload.batch=9", "parallel.tp=1", "parallel.pp=1", "plan.max_devices=12"});
  const Time on_nine = simulate(nine.with({"parallel.dp=9"}).scenario()).makespan();
  EXPECT_EQ(make_plan(nine.with({limit_of(on_nine.scaled(1.01))})).ranked.at(0).performance->devices, 9);

  const Document eleven = document_of(
      "cluster: {device: h100-sxm}\nworkload: {phase: train, batch: 22, tokens: 2048, micro_batch: 1, recompute: "
      "none}\n"
      "parallel: {tp: 1, pp: 1, sharding: none}\nplan: {max_devices: 12}\n");
  const Time on_eleven = simulate(eleven.with({"parallel.dp=11"}).scenario()).makespan();
  EXPECT_EQ(make_plan(eleven.with({limit_of(on_eleven.scaled(1.01))})).ranked.at(0).performance->devices, 11);
}

TEST(Plan, OptionsOnPinnedDevicesAreSpreadByTheirMemory) {
  const Page page = plan_page(make_plan(training({"parallel.pp=1", "workload.recompute=none"})));
  std::set<double> places;
  for (const Page::Series& series : page.sections.at(0).plots.at(0).series)
    for (const Page::Point& point : series.points) places.insert(point.x);
  EXPECT_GT(places.size(), 2);
}

TEST(Plan, PriceChoosesTheCheaperDevice) {
  const Plan plan =
      make_plan(document_of("workload: {phase: decode, batch: 1, context: 128}\n"
                            "plan: {minimize: price, max_devices: 2, vary: {precision: [bf16, fp8]}, device_types:\n"
                            "  [{extends: h100-sxm, price_per_hour: 3}, {extends: l40s, price_per_hour: 1}]}\n"));
  ASSERT_GT(plan.ranked.size(), 2);
  EXPECT_EQ(settings_text(plan.ranked[0].settings), "l40s, precision fp8, devices 1, tp 1");
  EXPECT_TRUE(plan.ranked[1].near_tie);
  EXPECT_FALSE(plan.ranked[2].near_tie);
  EXPECT_TRUE(plan.by_price);
  ASSERT_EQ(plan.by_device.size(), 2);
  EXPECT_EQ(cost_text(plan.by_device[1].hardware), "1 H100, $3.00 an hour");
}

TEST(Plan, WithNothingFeasibleItNamesTheClosest) {
  for (const Document& document : {prefill({"plan.limits.step_time=1 us"}), training({"plan.limits.step_time=1 us"}),
                                   serving({"plan.limits={tpot_p99: 1 us}"})}) {
    const Plan plan = make_plan(document);
    EXPECT_TRUE(plan.ranked.empty());
    ASSERT_TRUE(plan.closest);
    EXPECT_THAT(plan.closest->reason, HasSubstr("over 1"));
    EXPECT_THAT(text_report(plan), HasSubstr("The closest is"));
  }
}

TEST(Plan, ServingFindsTheLeastDevices) {
  const Plan plan = make_plan(serving());
  ASSERT_FALSE(plan.ranked.empty());
  const int devices = plan.ranked[0].performance->devices;
  ASSERT_GT(devices, 1);
  EXPECT_EQ(serving_of(rerun(plan, plan.ranked[0]))->ttft.p99, plan.ranked[0].performance->times[ttft_p99]);
  EXPECT_LE(plan.ranked[0].performance->times[ttft_p99], microseconds(80'000));
  const ServingResult fewer = serve(serving({fmt::format("workload.replicas={}", devices - 1)}).scenario());
  EXPECT_TRUE(!is_feasible(fewer) || fewer.ttft.p99 > microseconds(80'000));
  EXPECT_TRUE(make_plan(serving({fmt::format("plan.max_devices={}", devices - 1)})).ranked.empty());
}

TEST(Plan, ServingKeepsPinnedPoolsAndDevices) {
  const Plan split = make_plan(serving({"workload.pools={prefill: {}, decode: {replicas: 2}}", "plan.max_devices=16"}));
  ASSERT_FALSE(split.ranked.empty());
  const Scenario scenario = split.document.with_values(split.ranked[0].settings).scenario();
  EXPECT_EQ(model_step(scenario).serving->pools.at(1).replicas, 2);

  const Plan filled = make_plan(serving({"cluster.devices=8"}));
  ASSERT_FALSE(filled.ranked.empty());
  for (const Option& option : filled.ranked) EXPECT_EQ(option.performance->devices, 8);
}

TEST(Plan, WeightsThatFitNowhereAreRejectedForMemory) {
  const Plan plan = make_plan(prefill({"model=llama-3.1-405b", "plan.max_devices=2"}));
  EXPECT_TRUE(plan.ranked.empty());
  EXPECT_THAT(plan.rejected, Contains(Field(&Option::rejection, RejectReason::memory)));
}

TEST(Plan, RefusesWhatItCannotAnswer) {
  EXPECT_THAT(refusal_of(prefill({"plan.minimize=price"})), HasSubstr("h100-sxm has no price_per_hour"));
  EXPECT_THAT(refusal_of(prefill({"plan.limits.ttft_p99=1 s"})), HasSubstr("needs 'phase: serve'"));
  EXPECT_THAT(refusal_of(serving({"plan.minimize=step_time"})), HasSubstr("no one 'step_time'"));
  EXPECT_THAT(refusal_of(prefill({"plan.spare_replicas=1"})), HasSubstr("needs 'phase: serve'"));
  EXPECT_THAT(refusal_of(prefill({"plan.max_device=4"})), HasSubstr("max_devices"));
  EXPECT_THAT(refusal_of(prefill({"parallel.tpp=4"})), HasSubstr("tpp"));
  EXPECT_THAT(refusal_of(prefill({"plan.vary={workload.bach: [1]}"})), HasSubstr("bach"));
  EXPECT_THAT(refusal_of(prefill({"workload.scope=layer"})), HasSubstr("whole model"));
}

}  // namespace
}  // namespace streamsim
