// The two ends of a link. On the plain device, 1 MB takes 10 us in a node of 8, and 20 us between nodes.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "core/text.h"
#include "engine/engine.h"
#include "schedule/search/jobs.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

constexpr double rounding_us = 1e-4;

std::string send_of(int from, int to, int megabytes = 1) {
  return fmt::format("{{name: s{0}_{1}, op: send, bytes: {2} MB, ranks: [{0}, {1}]}}", from, to, megabytes);
}

Words seven_sends_to_rank_0(int stride) {
  Words sends;
  for (int sender = 1; sender <= 7; ++sender) sends.push_back(send_of(sender * stride, 0));
  return sends;
}

Result run_transfers(const Words& ops, Settings settings = {}) {
  settings.insert(settings.begin(), {"cluster.devices=64", "timing.contention=shared", "schedule.policy=asap"});
  return run_graph(fmt::format("{{ops: [{}]}}", join(ops)), settings);
}

double transfers_us(const Words& ops, const Settings& settings = {}) {
  return in_us(run_transfers(ops, settings).makespan());
}

TEST(Network, AReceiverHasOneLink) {
  EXPECT_EQ(transfers_us({send_of(8, 0)}), 20);
  const Result seven = run_transfers(seven_sends_to_rank_0(8));
  EXPECT_NEAR(in_us(seven.makespan()), 140, rounding_us);
  EXPECT_NEAR(in_us(seven.lower_bound), 140, rounding_us);
  EXPECT_NEAR(transfers_us(seven_sends_to_rank_0(8), {"schedule.policy=serial"}), 140, rounding_us);
  EXPECT_EQ(transfers_us(seven_sends_to_rank_0(8), {"timing.contention=none"}), 20);
}

TEST(Network, ASendThatEndsLeavesTheLinkToTheRest) {
  // Half of the link each until the short one ends at 20 us. The long one then has 2 MB left.
  const Result result = run_transfers({send_of(1, 0), send_of(2, 0, 3)});
  EXPECT_NEAR(placed_on(result, 1).at("s1_0").end_us, 20, rounding_us);
  EXPECT_NEAR(placed_on(result, 2).at("s2_0").end_us, 40, rounding_us);
}

TEST(Network, DirectionsAndTiersAreApart) {
  EXPECT_EQ(transfers_us({send_of(0, 1), send_of(1, 0)}), 10);
  EXPECT_EQ(transfers_us({send_of(1, 0, 2), send_of(8, 0)}), 20);
}

TEST(Network, ABusySenderLeavesMoreOfItsReceiversLink) {
  // Rank 1 gives each of four sends a quarter of its link, so rank 5 has three quarters of rank 0's for its 3 MB.
  const Result result = run_transfers({send_of(1, 0), send_of(1, 2), send_of(1, 3), send_of(1, 4), send_of(5, 0, 3)});
  EXPECT_NEAR(placed_on(result, 5).at("s5_0").end_us, 40, rounding_us);
}

TEST(Network, ACollectiveReceivesToo) {
  const Result result = run_transfers({"{name: sum, op: all_reduce, bytes: 1 MB, ranks: [0, 1]}", send_of(2, 0)});
  EXPECT_NEAR(placed_on(result, 1).at("sum").end_us, 20, rounding_us);
  EXPECT_NEAR(placed_on(result, 2).at("s2_0").end_us, 20, rounding_us);
}

TEST(Network, AMeshHasALinkForEachSender) {
  const Settings mesh{"timing.estimator=calibrated", "cluster.device.interconnect.0.topology=mesh"};
  EXPECT_EQ(transfers_us(seven_sends_to_rank_0(1), mesh), transfers_us({send_of(1, 0)}, mesh));
}

TEST(Network, OversubscriptionDividesOnlyItsOwnTier) {
  for (const std::string key : {"cluster.network", "cluster.device.interconnect.1"}) {
    EXPECT_EQ(transfers_us({send_of(8, 0)}, {key + ".oversubscription=4"}), 80);
    EXPECT_EQ(transfers_us({send_of(1, 0)}, {key + ".oversubscription=4"}), 10);
  }
  for (const std::string kind : {"all_reduce", "all_gather", "all_to_all"}) {
    const Words op{fmt::format("{{name: a, op: {}, bytes: 100 MB}}", kind)};
    EXPECT_EQ(transfers_us(op, {"timing.estimator=calibrated", "cluster.network.oversubscription=2.5"}),
              transfers_us(op, {"timing.estimator=calibrated", "cluster.network.bandwidth=20 GB/s"}));
  }
}

std::vector<std::vector<std::pair<Time, Time>>> spans_of_all_ranks(const Job& job, const Timeline& timeline) {
  std::vector<std::vector<std::pair<Time, Time>>> all;
  for (int rank = 0; rank < std::ssize(job.folding->ranks()); ++rank) {
    std::vector<std::pair<Time, Time>> spans;
    for (const streamsim::Run& run : runs_on(job, timeline, rank)) spans.emplace_back(run.span->start, run.span->end);
    all.insert(all.end(), job.folding->ranks()[rank].stands_for, spans);
  }
  std::ranges::sort(all);
  return all;
}

// A small training step on a slow network, so that sends between stages and round rings meet each other and the
// gradients.
Settings crowded_step(unsigned seed) {
  std::mt19937 random(seed);
  const auto any_of = [&](const Words& choices) { return choices[random() % choices.size()]; };
  Words order{"tp", "cp", "dp", "pp"};
  for (std::size_t last = order.size() - 1; last > 0; --last) std::swap(order[last], order[random() % (last + 1)]);
  const std::string degrees =
      any_of({"pp: 4, dp: 2", "pp: 2, vpp: 2, dp: 3", "pp: 2, cp: 3, dp: 2", "pp: 4, tp: 2, dp: 2",
              "pp: 2, cp: 2, tp: 2, dp: 2", "pp: 4, dp: 2, pipeline: zero_bubble"});
  Settings settings{"model={extends: qwen3-0.6b, layers: 4}", "workload={phase: train, batch: 12, tokens: 768}",
                    "schedule={rewrites: {prefetch: true, gradient_buckets: 1 MiB}}"};
  settings.push_back(
      fmt::format("parallel={{{}, order: [{}], sharding: {}}}", degrees, join(order), any_of({"zero2", "fsdp"})));
  settings.push_back("schedule.policy=" + any_of({"serial", "roles", "roles"}));
  settings.push_back("cluster.devices_per_node=" + any_of({"1", "2", "3"}));
  settings.push_back("cluster.network.oversubscription=" + any_of({"8", "64"}));
  if (random() % 2 == 0)
    settings.push_back(fmt::format("cluster.stragglers=[{{rank: {}, slowdown: 2}}]", random() % 8));
  return settings;
}

TEST(Network, FoldingIsExactWhereReceiversAreCrowded) {
  int crowded_and_folded = 0;
  for (unsigned seed = 0; seed < 24; ++seed) {
    const Settings settings = crowded_step(seed);
    const Scenario scenario = qwen_scenario(settings);
    const Outcome folded = simulate(scenario).outcome;
    const Job whole = refolded(folded.job, scenario.cluster, folded.program, false);  // as --no-fold does
    EXPECT_TRUE(spans_of_all_ranks(folded.job, folded.timeline) ==
                spans_of_all_ranks(whole, execute(whole, folded.program)))
        << join(settings, "; ");
    const bool folds = std::ssize(folded.job.folding->ranks()) < scenario.cluster.devices;
    crowded_and_folded += folds && folded.timeline.has_crowded_a_receiver ? 1 : 0;
  }
  EXPECT_GE(crowded_and_folded, 6);
}

}  // namespace
}  // namespace streamsim::testing
