#include "engine/rank_folding.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "engine/engine.h"
#include "schedule/lower_bound.h"
#include "schedule/policies/policies.h"
#include "schedule/search/jobs.h"
#include "schedule/search/search.h"
#include "schedule/synchronise.h"
#include "schedule/verify/verify.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

Scenario ring_of(int ranks, int tokens, Settings settings = {}) {
  settings.insert(settings.end(), {"parallel={}", fmt::format("parallel.cp={}", ranks), "workload.batch=1",
                                   fmt::format("workload.tokens={}", tokens), "model={extends: qwen3-32b, layers: 2}"});
  return qwen_scenario(settings);
}

Job with_folding(Job job, const Scenario& scenario, bool fold, std::int64_t guess_above) {
  job.folding =
      std::make_shared<const RankFolding>(*job.graph, scenario.cluster, job.folding->classes(), fold, guess_above);
  return job;
}

// The ends of each rank's operators, once for every rank that it stands for.
std::vector<std::vector<Time>> ends_of_all_ranks(const Job& job, const Timeline& timeline) {
  std::vector<std::vector<Time>> all;
  for (int rank = 0; rank < std::ssize(job.folding->ranks()); ++rank) {
    std::vector<Time> ends;
    for (const Run& run : runs_on(job, timeline, rank)) ends.push_back(run.span->end);
    all.insert(all.end(), job.folding->ranks()[rank].stands_for, ends);
  }
  std::ranges::sort(all);
  return all;
}

// Whether the guess held. Either way, every rank must have the timeline that it has with no folding.
bool guess_holds_for(const Scenario& scenario, Policy policy) {
  Job guess = with_folding(written_job(scenario), scenario, true, 0);
  EXPECT_TRUE(guess.folding->is_guess());
  const Problem problem(guess, {});
  const Program program = synchronise(guess, schedule_by(policy, problem, false));
  const Timeline timeline = execute_and_refold(guess, program);
  const Job whole = with_folding(guess, scenario, false, 0);
  EXPECT_TRUE(ends_of_all_ranks(guess, timeline) == ends_of_all_ranks(whole, execute(whole, program)));
  EXPECT_LE(lower_bound(problem, true), lower_bound(Problem(whole, {}), true));
  return guess.folding->is_guess();
}

TEST(RankFolding, ARingWithAShortNodeFoldsToAFewRanks) {
  for (const int ranks : {100, 500, 1001}) {
    const Scenario scenario = ring_of(ranks, 200 * ranks);
    EXPECT_LE(with_folding(written_job(scenario), scenario, true, 0).folding->ranks().size(), 24) << ranks;
  }
  EXPECT_TRUE(written_job(ring_of(500, 100'000)).folding->is_guess());
  EXPECT_FALSE(written_job(ring_of(512, 102'400)).folding->is_guess());
}

TEST(RankFolding, AGuessThatHoldsGivesEveryRankItsTimeline) {
  for (const Policy policy : {Policy::serial, Policy::roles, Policy::heft})
    EXPECT_TRUE(guess_holds_for(ring_of(84, 20'000), policy));
}

TEST(RankFolding, AGuessThatFailsIsTakenBack) {
  const Scenario scenario = ring_of(120, 2'000'000, {"cluster.stragglers=[{rank: 3, slowdown: 3}]"});
  EXPECT_FALSE(guess_holds_for(scenario, Policy::serial));
  const Job guess = with_folding(written_job(scenario), scenario, true, 0);
  EXPECT_THROW(execute(guess, synchronise(guess, serial_schedule(Problem(guess, {})))), std::logic_error);
  EXPECT_TRUE(verify(guess, synchronise(guess, serial_schedule(Problem(guess, {})))).safe());
  for (const Outcome& outcome : leanest_outcomes(scenario, guess)) EXPECT_FALSE(outcome.job.folding->is_guess());
}

TEST(RankFolding, AGuessIsTakenBackWhereReceiversAreCrowded) {
  // Buckets of gradients arrive over the same links as the keys of the ring.
  EXPECT_FALSE(guess_holds_for(
      ring_of(84, 20'160, {"workload.phase=train", "schedule.rewrites.gradient_buckets=1 MiB"}), Policy::roles));
}

// The example that opens rank_folding.h.
TEST(RankFolding, AStragglerSetsApartItsGroupAndTheirReceivers) {
  const Job job = written_job(
      qwen_scenario({"parallel={tp: 4, dp: 2, pp: 2}", "cluster.devices=16", "workload.batch=2",
                     "model={extends: qwen3-32b, layers: 2}", "cluster.stragglers=[{rank: 5, slowdown: 2}]"}));
  std::vector<std::pair<Rank, int>> sets;
  for (const SimulatedRank& rank : job.folding->ranks()) sets.emplace_back(rank.rank, rank.stands_for);
  EXPECT_EQ(sets, (std::vector<std::pair<Rank, int>>{{0, 4}, {4, 3}, {5, 1}, {8, 4}, {12, 3}, {13, 1}}));
}

// `pattern` takes the rank, the next rank, and a duration from 1 to 11.
std::string for_each_rank(int ranks, std::string_view pattern) {
  std::string text;
  for (int rank = 0; rank < ranks; ++rank)
    text += fmt::format(fmt::runtime(pattern), rank, (rank + 1) % ranks, 1 + rank % 11);
  return text;
}

constexpr std::string_view own_operator = "{{name: o{0}, op: compute, time: {2} us, ranks: [{0}]}}, ";

TEST(RankFolding, AnOperatorForEachRankCountsOnce) {
  constexpr int ranks = 6400;  // whose square passes the limit
  const Result result = run_graph(fmt::format("{{ops: [{}]}}", for_each_rank(ranks, own_operator)),
                                  {fmt::format("cluster.devices={}", ranks), "schedule.policy=roles"});
  EXPECT_EQ(result.outcome.job.folding->instances(), ranks);
  EXPECT_EQ(in_us(result.makespan()), 11);
}

TEST(RankFolding, ARankSeesOnlyItsOwnOfManyPredecessors) {
  const Result result = run_graph(fmt::format("{{ops: [{}{{name: sum, op: all_reduce, time: 5 us, after: [{}]}}]}}",
                                              for_each_rank(100, own_operator), for_each_rank(100, "o{0}, ")),
                                  {"cluster.devices=100", "schedule.policy=roles"});
  EXPECT_THAT(result.outcome.job.predecessors_on(100, 42), ::testing::ElementsAre(42));
  EXPECT_EQ(in_us(result.makespan()), 16);
  EXPECT_EQ(in_us(result.lower_bound), 16);
}

TEST(RankFolding, AChainKeepsNoBarriersOfOtherRanks) {
  const std::string ops = for_each_rank(100, own_operator) +
                          for_each_rank(99, "{{name: s{0}, op: send, time: 2 us, after: [o{0}], ranks: [{0}, {1}]}}, ");
  const Result result =
      run_graph(fmt::format("{{ops: [{}]}}", ops), {"cluster.devices=100", "schedule.policy=wavefront"});
  EXPECT_TRUE(verify(result.outcome.job, result.outcome.program).redundant.empty());
  for (const RankProgram& part : result.outcome.program.parts) EXPECT_LE(part.steps.size(), 5);
}

TEST(RankFolding, RanksThatOverwriteTheirOwnCopiesFollowOnlyWhatTheyMeet) {
  const std::string own = for_each_rank(100, "{{name: o{0}, op: neg, inputs: [x], in_place: x, ranks: [{0}]}}, ");
  const Job job = written_job(graph_scenario(
      fmt::format("{{inputs: {{x: {{shape: [8]}}}}, ops: [{{name: before, op: neg, inputs: [x]}}, {}"
                  "{{name: again, op: neg, inputs: [x], ranks: [3, 7]}}, {{name: last, op: neg, inputs: [x]}}]}}",
                  own),
      {"cluster.devices=100"}));
  EXPECT_THAT(job.graph->predecessors(50), ::testing::ElementsAre(0));
  EXPECT_THAT(job.graph->predecessors(101), ::testing::ElementsAre(4, 8));
  EXPECT_EQ(job.graph->predecessors(102).size(), 100);
}

TEST(RankFolding, ALongChainOfGroupsIsLeftUnfolded) {
  const auto folding_of = [](int ranks) {
    const std::string inner = for_each_rank(ranks - 2, "{1}, ");
    const std::string graph = fmt::format(
        "{{ops: [{{name: even, op: all_reduce, time: 1 us, group: {{size: 2}}}},"
        " {{name: odd, op: all_reduce, time: 1 us, group: {{size: 2}}, ranks: [{}{}]}}]}}",
        inner.substr(0, inner.size() - 3), ranks - 2);
    return written_job(graph_scenario(graph, {fmt::format("cluster.devices={}", ranks)})).folding;
  };
  EXPECT_EQ(folding_of(64)->ranks().size(), 32);  // each rank and its mirror image
  EXPECT_EQ(folding_of(8000)->ranks().size(), 8000);
}

TEST(ParticipantIndex, FindsNeighboursAndScatteredRanks) {
  for (const int far : {9, 900'000}) {
    const ParticipantIndex index({{.rank = far}, {.rank = 5}});
    EXPECT_EQ(index[far], 0);
    EXPECT_EQ(index[5], 1);
    for (const int absent : {0, 6, far + 1}) EXPECT_EQ(index[absent], -1);
  }
}

}  // namespace
}  // namespace streamsim::testing
