#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "frontends/model/summary/model_summary.h"
#include "scenario/loading.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

using ::testing::ElementsAre;

Result ordered(const std::string& order, const std::string& degrees, Settings settings = {}) {
  settings.insert(settings.begin(), {"model={extends: qwen3-0.6b, layers: 2}", "schedule.policy=serial",
                                     "workload={phase: train, batch: 4, tokens: 512}",
                                     fmt::format("parallel={{{}, order: [{}]}}", degrees, order)});
  return simulate(qwen_scenario(settings));
}

// Of the first operator whose name has `part`, the group that rank 0 is in.
Ranks group_of_rank_0(const Result& result, const std::string& part) {
  const TaskGraph& graph = *result.outcome.job.graph;
  for (TaskId task = 0; task < graph.size(); ++task)
    if (graph.op(task).about().communicates() && graph.name(task).find(part) != std::string::npos)
      for (const Ranks& group : graph.placement(task).groups())
        if (group.front() == 0) return group;
  return {};
}

Ranks group_of_rank_0(const Result& result, Channel channel) {
  const TaskGraph& graph = *result.outcome.job.graph;
  for (TaskId task = 0; task < graph.size(); ++task)
    if (graph.op(task).about().communicates() && graph.op(task).channel == channel)
      return graph.placement(task).groups().front();
  return {};
}

TEST(RankOrder, PlacesEveryGroupInEveryPhase) {
  // Strides: pp 1, dp 2, tp 4, cp 8.
  for (const std::string work : {"train, tokens: 512", "prefill, tokens: 512", "decode, context: 512"}) {
    const Result result = ordered("pp, dp, tp, cp", "tp: 2, cp: 2, dp: 2, pp: 2",
                                  {fmt::format("workload={{batch: 4, phase: {}}}", work)});
    EXPECT_THAT(group_of_rank_0(result, Channel::tensor), ElementsAre(0, 4)) << work;
    EXPECT_THAT(group_of_rank_0(result, Channel::context), ElementsAre(0, 8)) << work;
    EXPECT_THAT(group_of_rank_0(result, Channel::send), ElementsAre(0, 1)) << work;
    if (!work.starts_with("train")) continue;
    EXPECT_THAT(group_of_rank_0(result, Channel::data), ElementsAre(0, 8, 2, 10));  // the cp ranks are replicas too
  }
}

TEST(RankOrder, ExpertGroupsAreMadeOfTheirStage) {
  // The first stage is ranks 0-1, 4-5, 8-9 and 12-13. Its first four share the experts.
  const Result result = ordered("tp, cp, pp, dp", "tp: 2, dp: 4, pp: 2, ep: 4, sequence_parallel: true",
                                {"model={extends: qwen3-30b-a3b, layers: 2}"});
  EXPECT_THAT(group_of_rank_0(result, Channel::expert), ElementsAre(0, 1, 4, 5));
  EXPECT_THAT(group_of_rank_0(result, "expert_gradients"), ElementsAre(0, 8));
}

TEST(RankOrder, ReplicasInOtherNodesReduceMoreSlowly) {
  // The pairs of replicas share a node at 100 GB/s, or are in two nodes at 50 GB/s. An all-reduce of two sends its
  // buffer once.
  const auto seconds_for_a_gigabyte = [](const std::string& order) {
    const Result result =
        ordered(order, "tp: 4, dp: 2, pp: 2", {"cluster.device=" + plain_device, "timing.estimator=ideal"});
    const Job& job = result.outcome.job;
    for (const streamsim::Run& run : runs_on(job, result.outcome.timeline, 0))
      if (const Operator& op = job.graph->op(run.task); op.kind == OpKind::all_reduce && op.channel == Channel::data)
        return seconds(run.cost->duration) / std::get<Transfer>(op.sizes).bytes.real() * 1e9;
    return 0.0;
  };
  EXPECT_NEAR(seconds_for_a_gigabyte("tp, cp, dp, pp"), 0.01, 1e-9);
  EXPECT_NEAR(seconds_for_a_gigabyte("tp, cp, pp, dp"), 0.02, 1e-9);
}

TEST(RankOrder, InOneNodeOnlyTheRanksOfTheStagesChange) {
  const Result usual = ordered("tp, cp, dp, pp", "tp: 2, dp: 2, pp: 2");
  const Result other = ordered("pp, tp, cp, dp", "tp: 2, dp: 2, pp: 2");
  EXPECT_EQ(other.makespan(), usual.makespan());
  const MemoryUse& last = model_summary(other).training->stages.at(1);
  EXPECT_EQ(last.rank, 1);
  EXPECT_EQ(last.peak(), model_summary(usual).training->stages.at(1).peak());
}

TEST(RankOrder, MistakesAreNamed) {
  const auto refusal_of = [](const std::string& order) {
    return loading::refusal(loading::clean, {"parallel.order=" + order});
  };
  EXPECT_THAT(refusal_of("[tp, cp, dp]"), loading::says("leaves out 'pp'"));
  EXPECT_THAT(refusal_of("[tp, cp, dp, dp]"), loading::says("names 'dp' twice"));
  EXPECT_THAT(refusal_of("[tp, cp, ep, dp, pp]"), loading::says("cannot place 'ep'"));
  EXPECT_THAT(refusal_of("[tp, cp, dp, zz]"), loading::says("zz"));
  EXPECT_THAT(refusal_of("tp-cp-dp-pp"), loading::says("a list such as"));
}

}  // namespace
}  // namespace streamsim::testing
