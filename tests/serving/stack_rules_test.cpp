// The rules in which serving stacks differ, and what deployments add to them.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "cli/invoke.h"
#include "serving/toy_server.h"
#include "study/answer.h"

namespace streamsim::testing {
namespace {

ServingResult served_from(const std::string& rows, const Settings& settings) {
  const ScratchFolder folder;
  const std::string trace = folder.write("trace.csv", "arrival_s,input_tokens,output_tokens\n" + rows);
  return served("{file: '" + trace + "'}", settings);
}

ServingResult on_h100s(const std::string& model, Settings settings) {
  settings.insert(settings.begin(),
                  {"model=" + model, "software=vllm", "parallel={}", "cluster={device: h100-sxm}",
                   "workload={phase: serve, requests: {count: 2, input_tokens: 128, output_tokens: 8}}"});
  return serve(qwen_scenario(settings));
}

double in_gib(Bytes bytes) { return bytes.real() / 0x1p30; }

TEST(StackRules, EachTakesItsFractionOfSomethingElse) {
  const auto memory_by = [](const std::string& rule) {
    return on_h100s("llama-3.1-8b", {"software.memory_rule=" + rule, "workload.memory_fraction=0.5"}).memory;
  };
  const MemoryUse total = memory_by("total");
  const double half = in_gib(total.capacity) / 2;
  const double in_use = in_gib(total.weights + total.activations) + 0.25;
  EXPECT_NEAR(in_gib(total.activations), 15.0 * 128'256 * 1024 / 0x1p30, 0.01);
  EXPECT_NEAR(in_gib(total.kv_cache), half - in_use, 0.01);
  EXPECT_NEAR(in_gib(memory_by("free").kv_cache), half - in_use / 2, 0.01);
  EXPECT_NEAR(in_gib(memory_by("weights_and_cache").kv_cache), half - in_gib(total.weights) - 0.25, 0.01);
}

TEST(StackRules, WhatWouldNotStartIsANo) {
  EXPECT_FALSE(is_feasible(on_h100s("qwen2.5-72b", {"parallel.tp=2"})));
  EXPECT_TRUE(is_feasible(on_h100s("qwen2.5-72b", {"parallel.tp=2", "workload.memory_fraction=0.95"})));
}

TEST(StackRules, PromptsFirstStallTheDecodes) {
  // The second prompt comes during the second step, and takes ten steps.
  const std::string rows = "0,8,5\n0.003,990,1\n";
  const Settings mixed{"workload.max_batch_tokens=100"};
  const Settings alone{"workload.max_batch_tokens=100", "software.prompts_first=true"};
  EXPECT_EQ(in_ms(served_from(rows, mixed).requests[0].last_token), 10);
  EXPECT_EQ(in_ms(served_from(rows, alone).requests[0].last_token), 30);
  EXPECT_EQ(in_ms(served_from(rows, alone).itl.p99), 22);
}

TEST(StackRules, ARequestMissesTheStepThatIsAlreadyPlanned) {
  const std::string rows = "0,8,50\n0.011,8,1\n";
  EXPECT_EQ(in_ms(served_from(rows, {}).requests[1].ttft()), 3);
  EXPECT_EQ(in_ms(served_from(rows, {"software.schedules_ahead=true"}).requests[1].ttft()), 5);
  EXPECT_EQ(in_ms(served_from(rows, {"software.request_time=10 ms"}).requests[1].ttft()), 13);
}

TEST(StackRules, EachRanksFrontEndTakesOneRequestAtATime) {
  const std::string requests = "{count: 4, input_tokens: 8, output_tokens: 1}";
  EXPECT_EQ(in_ms(served(requests, {"software.frontend_time=5 ms"}).makespan), 3 * 5 + 2);
  EXPECT_EQ(in_ms(served(requests, {"software.frontend_time=5 ms", "workload.replicas=2"}).makespan), 5 + 2);
  EXPECT_TRUE(served("{count: 500, rate: 300/s, input_tokens: 8, output_tokens: 1}", {"software.frontend_time=5 ms"})
                  .overloaded);
}

TEST(StackRules, WithoutChunksAPromptWaitsForAStepThatHoldsIt) {
  const std::string requests = "{count: 3, input_tokens: 60, output_tokens: 1}";
  EXPECT_EQ(in_ms(served(requests, {"workload.max_batch_tokens=100"}).makespan), 4);
  EXPECT_EQ(in_ms(served(requests, {"workload.max_batch_tokens=100", "software.chunked_prefill=false"}).makespan), 6);
}

TEST(StackRules, EachStageTakesItsOwnTime) {
  // Twenty steps pass a stage of 3 ms, after the first has passed one of 1 ms.
  const ServingResult result =
      served("{count: 20, input_tokens: 100, output_tokens: 1}",
             {"model.layers=4", "parallel={pp: 2, stage_layers: [1, 3]}", "workload.max_batch_tokens=100"});
  EXPECT_NEAR(in_ms(result.makespan), 61, 0.5);
}

TEST(StackRules, RanksThatShareExpertsKeepTheirOwnCaches) {
  const auto cached_by = [](const std::string& router) {
    return on_h100s("qwen3-30b-a3b", {"parallel={dp: 4, ep: 4}", "workload.router=" + router,
                                      "workload.requests={count: 4, input_tokens: 1500, output_tokens: 2, "
                                      "shared_prefix: 1000, concurrency: 1}"})
        .cached_tokens;
  };
  EXPECT_EQ(cached_by("round_robin"), 0);
  EXPECT_EQ(cached_by("prefix_aware"), 3 * 992);
}

TEST(StackRules, DraftsGiveSeveralTokensAStep) {
  // A step of two layers and a draft's one yields 1.5 tokens.
  const ServingResult result =
      served("{count: 1, input_tokens: 8, output_tokens: 301}", {"workload.draft={depth: 1, acceptance: 0.5}"});
  EXPECT_EQ(in_ms(result.tpot.mean), 2);
  EXPECT_EQ(result.pools[0].steps, 201);
}

TEST(StackRules, AnOffloadedPrefixIsLoadedAndNotComputed) {
  const ScratchFolder folder;
  std::string lines;
  for (const int id : {1, 2, 1})
    lines += fmt::format(R"({{"timestamp": {}, "input_length": 600, "output_length": 1, "hash_ids": [{}]}})"
                         "\n",
                         100 * lines.size(), id);
  const std::string requests = "{file: '" + folder.write("trace.jsonl", lines) + "'}";
  EXPECT_EQ(served(requests, with_small_cache({})).cached_tokens, 0);
  const ServingResult offloaded =
      served(requests, with_small_cache({"workload.host_cache={capacity: 1 MiB, bandwidth: 100 MiB/s}"}));
  EXPECT_EQ(offloaded.cached_tokens, 512);
  EXPECT_EQ(in_ms(offloaded.requests[2].ttft()), 5 + 2);
}

TEST(StackRules, CachesShareTheirLink) {
  const ServingResult result = served("{count: 2, input_tokens: 1016, output_tokens: 2}",
                                      {"workload.pools={prefill: {replicas: 2}, decode: {device: h200-sxm}}",
                                       "cluster.network={bandwidth: 100 MiB/s, latency: 1 ms}"});
  EXPECT_EQ(in_ms(result.requests[0].tpot()), 10 + 1 + 2);
  EXPECT_EQ(in_ms(result.requests[1].tpot()), 20 + 1 + 2);
}

TEST(StackRules, RedundantExpertsTakeMemoryAndEvenTheLoad) {
  const auto prefill_with = [](int spares) {
    return simulate(qwen_scenario({"model=qwen3-30b-a3b", "cluster={device: h100-sxm}",
                                   fmt::format("parallel={{dp: 8, ep: 8, redundant_experts: {}}}", spares),
                                   "workload={phase: prefill, batch: 8, tokens: 8192, routing: power_law_1.2}"}));
  };
  const Result plain = prefill_with(0);
  const Result spared = prefill_with(32);
  EXPECT_EQ(spared.memory.weights - plain.memory.weights, Bytes{std::int64_t{4} * 48 * 3 * 2048 * 768 * 2});
  EXPECT_LT(spared.makespan(), plain.makespan());
}

}  // namespace
}  // namespace streamsim::testing
