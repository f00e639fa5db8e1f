#include <gtest/gtest.h>

#include "core/error.h"
#include "scenario/document.h"
#include "serving/cache_pool.h"
#include "serving/requests.h"
#include "serving/serve.h"
#include "serving/statistics.h"
#include "serving/toy_server.h"
#include "study/answer.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

TEST(Serving, ChunksAPromptAndThenDecodes) {
  const ServingResult result =
      served("{count: 1, input_tokens: 250, output_tokens: 5}", {"workload.max_batch_tokens=100"});
  EXPECT_EQ(in_ms(result.ttft.mean), 6);
  EXPECT_EQ(in_ms(result.tpot.mean), 2);
  EXPECT_EQ(in_ms(result.makespan), 14);
}

TEST(Serving, FirstTokenTimeIncludesTheQueue) {
  const ServingResult result = served("{count: 4, input_tokens: 8, output_tokens: 3}", {"workload.max_batch=2"});
  EXPECT_EQ(in_ms(result.ttft.p50), 2);
  EXPECT_EQ(in_ms(result.ttft.p99), 8);
  EXPECT_FALSE(result.overloaded);
}

TEST(Serving, OneTokenOutputsHaveNoTimePerToken) {
  const ServingResult result = served("{count: 3, input_tokens: 8, output_tokens: 1, concurrency: 1}");
  EXPECT_EQ(result.tpot.p99, Time{});
  EXPECT_EQ(in_ms(result.makespan), 6);
}

TEST(Serving, ReplicasAndPipelinesShareTheLoad) {
  const std::string requests = "{count: 8, input_tokens: 8, output_tokens: 5}";
  EXPECT_EQ(in_ms(served(requests, {"workload.max_batch=1", "workload.replicas=4"}).makespan), 20);
  EXPECT_EQ(in_ms(served(requests, {"workload.max_batch=1", "parallel.dp=4"}).makespan), 20);
  // Two batches of four, the second a stage behind the first.
  EXPECT_NEAR(in_ms(served(requests, {"parallel.pp=2"}).makespan), 11, 0.2);
}

TEST(Serving, ReportsOverloadAndGoodput) {
  const Settings one_at_a_time{"workload.max_batch=1", "workload.goals={ttft: 1 s}"};  // 100 requests a second
  const ServingResult calm = served("{count: 2000, input_tokens: 8, output_tokens: 5, rate: 85/s}", one_at_a_time);
  const ServingResult swamped = served("{count: 2000, input_tokens: 8, output_tokens: 5, rate: 120/s}", one_at_a_time);
  EXPECT_FALSE(calm.overloaded);
  EXPECT_EQ(calm.goodput_per_s, calm.requests_per_s);
  EXPECT_TRUE(swamped.overloaded);
  EXPECT_LT(swamped.goodput_per_s, 50);
}

TEST(Serving, AFullCachePreemptsOrHoldsBack) {
  const std::string requests = "{count: 4, input_tokens: 200, output_tokens: 400}";
  const ServingResult preempting = served(requests, with_small_cache({}));
  const ServingResult holding = served(requests, with_small_cache({"software.preempts=false"}));
  EXPECT_GT(preempting.preemptions, 0);
  EXPECT_EQ(preempting.output_tokens, 1600);
  EXPECT_EQ(holding.preemptions, 0);
  EXPECT_EQ(in_ms(holding.makespan), 4 * 400 * 2);
}

TEST(Serving, AccountsForEveryRequest) {
  for (const char* layout : {"parallel.pp=1", "parallel.pp=2", "workload.pools={prefill: {}, decode: {replicas: 2}}"}) {
    const ServingResult result =
        served("{count: 200, input_tokens: {max: 2000}, output_tokens: {max: 300}, shared_prefix: 512, rate: 50/s}",
               with_small_cache({layout, "workload.max_batch_tokens=128"}));
    EXPECT_GT(result.rejected, 0);
    EXPECT_LE(result.pools.back().peak_cache, 1);
    for (const RequestRecord& request : result.requests) {
      EXPECT_EQ(request.rejected, request.input_tokens + request.output_tokens > result.pools[0].cache_tokens);
      EXPECT_TRUE(request.rejected ||
                  (request.arrival < request.first_token && request.first_token <= request.last_token));
    }
  }
}

TEST(Serving, APrefixIsComputedOnce) {
  const std::string requests = "{count: 3, input_tokens: 1100, output_tokens: 2, shared_prefix: 1050, concurrency: 1}";
  const ServingResult result = served(requests, {"workload.max_batch_tokens=100"});
  EXPECT_EQ(result.cached_tokens, 2 * 1040);
  EXPECT_EQ(in_ms(result.requests[0].ttft()), 22);
  EXPECT_EQ(in_ms(result.requests[1].ttft()), 2);
  EXPECT_EQ(served(requests, {"workload.prefix_cache=false"}).cached_tokens, 0);
}

TEST(Serving, SplitPoolsPayForTheTransfer) {
  const ServingResult result = served("{count: 1, input_tokens: 1024, output_tokens: 2}",
                                      {"workload.pools={prefill: {}, decode: {device: h200-sxm}}",
                                       "cluster.network={bandwidth: 100 MiB/s, latency: 1 ms}"});
  EXPECT_EQ(in_ms(result.ttft.mean), 2);
  EXPECT_EQ(in_ms(result.tpot.mean), 13.1);  // 10.1 ms for the pages, the latency, and a step
}

TEST(Serving, WeightsThatDoNotFitAreANo) {
  const ServingResult result = serve(toy("{count: 2, input_tokens: 8, output_tokens: 2}", {"model=llama-3.1-70b"}));
  EXPECT_FALSE(result.memory.fits());
  EXPECT_EQ(result.rejected, 2);
  EXPECT_FALSE(is_feasible(result));
}

TEST(Serving, RefusesWhatItWouldIgnore) {
  for (const char* setting : {"workload.batch=2", "workload.requests.rate=40", "workload.requests.rate_scale=2",
                              "workload.phase=decode", "workload.pools={prefill: {}}", "workload.memory_fraction=0"})
    EXPECT_THROW(toy("{count: 1, input_tokens: 8, output_tokens: 2}", {setting}), InputError) << setting;
  EXPECT_THROW(served("{count: 2, input_tokens: 8, output_tokens: 2e9}"), ScenarioError);
}

TEST(CachePool, EvictsTheEndOfTheOldestPromptFirst) {
  CachePool pool({30}, {1}, {10});
  const std::vector<std::int64_t> blocks{1, 2, 3};
  const Prefix prompt{blocks, 10, 30};
  pool.pin(prompt, 0, 3);
  EXPECT_FALSE(pool.take({1}));
  pool.unpin(prompt, 3);
  EXPECT_TRUE(pool.take({5}));
  EXPECT_EQ(pool.on_device(prompt), 2);
  EXPECT_EQ(pool.anywhere(prompt), 3);
}

TEST(Serving, SteadyFiguresLeaveOutTheDrain) {
  // Eight clients get a token every 2 ms, until the long answers are the only ones left.
  const ServingResult result = served("{count: 32, input_tokens: 8, output_tokens: {max: 2000}, concurrency: 8}");
  ASSERT_TRUE(result.steady);
  const SteadyRates steady = result.steady.value_or(SteadyRates{});
  EXPECT_NEAR(steady.output_tokens_per_s, 4000, 40);
  EXPECT_NEAR(steady.tokens_per_s_per_user, 500, 5);
  EXPECT_LT(result.output_tokens_per_s, 3800);
  EXPECT_EQ(in_ms(result.itl.p50), 2);
  EXPECT_FALSE(served("{count: 4, input_tokens: 8, output_tokens: 9}").steady);
}

TEST(Requests, HaveTheMeansAskedFor) {
  const auto requests = make_requests(
      {.count = 20'000, .input_tokens = {1, 1'000'000, 1000, 500}, .output_tokens = {10, 30}, .rate = 100}, 8192);
  double inputs = 0;
  double outputs = 0;
  for (const ServedRequest& request : requests) {
    inputs += static_cast<double>(request.input_tokens) / 20'000;
    outputs += static_cast<double>(request.output_tokens) / 20'000;
  }
  EXPECT_NEAR(inputs, 1000, 15);
  EXPECT_NEAR(outputs, 20, 0.2);
  EXPECT_NEAR(seconds(requests.back().arrival), 200, 5);
}

TEST(Percentiles, GoByNearestRank) {
  const Percentiles found = percentiles_of({{40}, {10}, {30}, {20}});
  EXPECT_EQ(found.mean.count, 25);
  EXPECT_EQ(found.p50.count, 20);
  EXPECT_EQ(found.p90.count, 40);
}

}  // namespace
}  // namespace streamsim::testing
