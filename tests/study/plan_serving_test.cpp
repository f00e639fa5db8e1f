// Plans of servers, against exhaustive search on small spaces.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "report/html/study_pages.h"
#include "report/studies/plan.h"
#include "study/plan/replicas.h"

namespace streamsim {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

// Four layers take little time, so the front end is made quick enough not to hide them.
Document chat(const Words& settings = {}) {
  return Document::from_text(
      "model: {layers: 4, hidden: 4096, heads: 2, head_dim: 128, ffn: 16384, vocab: 1024}\n"
      "software: {extends: vllm, frontend_time: 0.1 ms, request_time: 0.1 ms}\nschedule: {policy: serial}\n"
      "precision: {kv_cache: bf16}\n"
      "workload: {phase: serve, requests: {count: 200, input_tokens: 4096, output_tokens: 16, rate: 150/s}}\n"
      "plan: {device_types: [{extends: h100-sxm, price_per_hour: 2}], minimize: price, max_devices: 5}\n",
      settings);
}

std::vector<Combination> every_deployment(int devices) {
  std::vector<Combination> all;
  for (const int tp : {1, 2}) {
    for (int replicas = 1; tp * replicas <= devices; ++replicas) {
      for (const int tokens : {1024, 2048, 8192})
        all.push_back({setting_of("parallel.tp", tp), setting_of("workload.replicas", replicas),
                       setting_of("workload.max_batch_tokens", tokens)});
      for (const int decode_tp : {1, 2})
        for (int decodes = 1; tp * replicas + decode_tp * decodes <= devices; ++decodes)
          all.push_back({setting_of("workload.pools.prefill.parallel.tp", tp),
                         setting_of("workload.pools.prefill.replicas", replicas),
                         setting_of("workload.pools.decode.parallel.tp", decode_tp),
                         setting_of("workload.pools.decode.replicas", decodes)});
    }
  }
  return all;
}

class ServingPlanAgainstAll : public ::testing::TestWithParam<const char*> {};

TEST_P(ServingPlanAgainstAll, NoDeploymentCostsLess) {
  const Document document = chat({fmt::format("plan.limits={}", GetParam())});
  Evaluator evaluator(document.without("plan"), read_plan(document), {});
  search_serving(evaluator);
  ASSERT_TRUE(evaluator.leader());
  const int devices = evaluator.leader()->performance->devices;
  ASSERT_GT(devices, 1);
  std::vector<Combination> cheaper = every_deployment(devices - 1);
  for (Combination& settings : cheaper) settings = joined(evaluator.starts().front(), settings);
  for (const Option& option : evaluator.confirm(cheaper))
    EXPECT_FALSE(option.is_feasible()) << settings_text(option.settings);
}

INSTANTIATE_TEST_SUITE_P(Limits, ServingPlanAgainstAll,
                         ::testing::Values("{}", "{ttft_p99: 30 ms}", "{tpot_p99: 2.5 ms}",
                                           "{ttft_p90: 100 ms, tpot_p90: 5 ms}"));

TEST(ServingPlan, EachKindOfDeviceIsPlannedAsIfItWereAlone) {
  const auto planned = [](const std::string& types) {
    return make_plan(chat({"parallel.tp=1", "plan.max_devices=12", fmt::format("plan.device_types=[{}]", types)}));
  };
  const std::string dear = "{extends: h100-sxm, price_per_hour: 9}";
  const std::string cheap = "{extends: a100-sxm, price_per_hour: 1}";
  const Plan both = planned(dear + ", " + cheap);
  ASSERT_EQ(both.by_device.size(), 2);
  EXPECT_EQ(settings_text(both.ranked[0].settings), settings_text(both.by_device[0].settings));
  EXPECT_EQ(settings_text(both.by_device[0].settings), settings_text(planned(cheap).ranked.at(0).settings));
  EXPECT_EQ(settings_text(both.by_device[1].settings), settings_text(planned(dear).ranked.at(0).settings));
}

TEST(ServingPlan, ASpareReplicaIsPaidForAndNotCountedOn) {
  const Plan plain = make_plan(chat({"parallel.tp=1"}));
  const Plan safe = make_plan(chat({"parallel.tp=1", "plan.spare_replicas=1"}));
  const Performance& without = *plain.ranked.at(0).performance;
  const Performance& with = *safe.ranked.at(0).performance;
  EXPECT_EQ(with.devices, without.devices + 1);
  EXPECT_EQ(with.price_per_hour, *without.price_per_hour + 2);
  EXPECT_EQ(with.times, without.times);
  EXPECT_THAT(safe.ranked[0].launch, Contains(HasSubstr("vllm serve")));
}

TEST(ServingPlan, APrefixMayEndWithinABlock) {
  const Scenario scenario = chat({"cluster.device=h100-sxm", "workload.requests.shared_prefix=520"}).scenario();
  EXPECT_NEAR(traffic_of(model_step(scenario)).unshared, 1 - 199 * 520.0 / (200 * 4096), 1e-9);
}

TEST(ServingPlan, BlamesAFrontEndThatBinds) {
  // 150 requests a second, at 25 ms each, need four front ends.
  const Plan plan = make_plan(chat({"parallel.tp=1", "software.frontend_time=25 ms", "workload.requests.count=600",
                                    "workload.requests.input_tokens=64"}));
  EXPECT_EQ(plan.ranked.at(0).performance->devices, 4);
  EXPECT_EQ(plan.binding, "front_end");
  EXPECT_THAT(text_report(plan), HasSubstr("The front end binds"));
}

TEST(ServingPlan, AnFp8CacheSavesWhereTheCacheIsWhatTheStepsRead) {
  const Plan plan = make_plan(
      chat({"parallel.tp=1", "precision=bf16", "model={layers: 2, hidden: 4096, heads: 32, ffn: 128, vocab: 1024}",
            "workload.requests={count: 64, input_tokens: 32768, output_tokens: 2000, concurrency: 32}",
            "workload.max_batch=64", "workload.max_batch_tokens=32768", "plan.limits.tpot_mean=5 ms"}));
  ASSERT_EQ(plan.savings.size(), 2);
  ASSERT_TRUE(plan.savings[0].best);
  const Option& saved = *plan.savings[0].best;
  EXPECT_LT(saved.performance->devices, plan.ranked.at(0).performance->devices);
  EXPECT_EQ(model_step(plan.document.with_values(saved.settings).scenario()).precision.kv_cache, DType::fp8);
}

TEST(ServingPlan, ThePageDrawsNoLoserUnderALimit) {
  const Plan plan = make_plan(chat({"parallel.tp=1", "plan.limits={ttft_p99: 40 ms, tpot_p99: 1 s}"}));
  const Page page = plan_page(plan);
  const int devices = plan.ranked.at(0).performance->devices;
  EXPECT_EQ(page.answer, fmt::format("Best: {} H100s, ${}.00 an hour.", devices, 2 * devices));
  EXPECT_THAT(page.sections[0].paragraph, Not(HasSubstr("ttft_p99")));
  const Page::Plot& plot = page.sections[0].plots.at(0);
  EXPECT_THAT(plot.title, HasSubstr("first token"));
  int cheaper = 0;
  for (const Page::Series& series : plot.series) {
    for (const Page::Point& point : series.points) {
      if (series.mark == Page::Mark::guide || point.x >= 2 * devices) continue;
      EXPECT_GT(point.y, 0.04);
      ++cheaper;
    }
  }
  EXPECT_GT(cheaper, 0);
  EXPECT_TRUE(
      std::ranges::is_sorted(plan.rejected, {}, [](const Option& option) { return option.hardware.devices(); }));
}

TEST(ServingPlan, WarnsWhereTheFirstTokensRangePassesItsLimit) {
  const auto warnings = [](const char* limit) { return make_plan(chat({"parallel.tp=1", limit})).warnings; };
  EXPECT_THAT(warnings("plan.limits.ttft_p99=30 ms"), Contains(HasSubstr("ttft_p99 may reach")));
  EXPECT_THAT(warnings("plan.limits.ttft_p99=100 s"), Not(Contains(HasSubstr("may reach"))));
}

TEST(ServingPlan, SaysWhyAKindOfDeviceHasNoOption) {
  const Plan plan = make_plan(
      chat({"parallel.tp=1", "precision=fp8", "plan.minimize=devices", "plan.device_types=[h100-sxm, a100-sxm]"}));
  EXPECT_THAT(text_report(plan), HasSubstr("Nothing is feasible on A100"));
}

TEST(ServingPlan, RanksTheBestOfOnePoolWhereTwoWin) {
  const Plan plan =
      make_plan(chat({"plan.limits.tpot_p99=2.5 ms", "plan.max_devices=16", "workload.max_batch_tokens=8192"}));
  ASSERT_FALSE(plan.ranked.at(0).is_pooled());
  EXPECT_TRUE(std::ranges::any_of(plan.ranked, &Option::is_pooled));
}

TEST(ServingPlan, SaysHowManyRequestsTheWinnerServes) {
  const Plan plan = make_plan(
      chat({"parallel.tp=1", "model.max_positions=512", "workload.requests.input_tokens={mean: 500, deviation: 100}"}));
  EXPECT_THAT(remarks_on(plan).at(0), HasSubstr(" of 200 requests, and is sized for those alone"));
}

}  // namespace
}  // namespace streamsim
