#include "engine/engine.h"

#include <gmock/gmock.h>

#include "engine/deadlock.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

const std::string roles = "schedule.policy=roles";

TEST(Engine, TheBreakdownAddsUp) {
  const Result result = run_timed("a:6; b:4 a; c:8=comm a; d:2 c", {roles, "schedule.sync_overhead=1 us"});
  EXPECT_EQ(in_us(result.makespan()), 18);
  EXPECT_EQ(in_us(result.breakdown.compute), 12);
  EXPECT_EQ(in_us(result.breakdown.comm), 8);
  EXPECT_EQ(in_us(result.breakdown.overlapped), 3);
  EXPECT_EQ(in_us(result.breakdown.exposed_comm), 5);
  EXPECT_EQ(in_us(result.breakdown.idle), 1);
}

TEST(Engine, ACollectiveWaitsForItsGroupAndNoOther) {
  const Result result = run_graph(
      "{ops: [{name: slow, op: compute, time: 30 us, ranks: [1]},"
      " {name: sum, op: all_reduce, time: 5 us, after: [slow], group: {size: 2}}]}",
      {"cluster.devices=6"});
  EXPECT_EQ(result.outcome.job.folding->ranks().size(), 3);
  EXPECT_EQ(placed_on(result, 0).at("sum").start_us, 30);
  EXPECT_EQ(placed_on(result, 2).at("sum").start_us, 0);
}

TEST(Engine, ASendDoesNotWaitForItsReceiver) {
  const std::string graph =
      "{ops: [{name: busy, op: compute, time: 50 us, ranks: [1]}, {name: s, op: send, time: 20 us, ranks: [0, 1]},"
      " {name: use, op: compute, time: 1 us, inputs: [s], ranks: [1]}]}";
  const Result late = run_graph(graph, {"schedule.policy=serial"});
  EXPECT_EQ(placed_on(late, 0).at("s").end_us, 20);
  EXPECT_EQ(placed_on(late, 1).at("use").start_us, 50);
  const Result early = run_graph(graph, {"schedule.policy=serial", "graph.ops.0.time=5 us"});
  EXPECT_EQ(placed_on(early, 1).at("use").start_us, 20);
}

TEST(Engine, ABarrierHoldsBackAStreamFirstUsedAfterIt) {
  const Job job = run_timed("a; b:30; c").outcome.job;
  const Program program{{"s0", "s1", "s2"},
                        {{{0}, {{Step::run, 0, 0}, {Step::run, 1, 1}, {Step::barrier}, {Step::run, 2, 2}}}}};
  EXPECT_EQ(in_us(execute(job, program).makespan), 40);
}

TEST(Engine, ADeadlockNamesItsCycle) {
  Job job = run_timed("left=all_reduce; right=all_gather", {"cluster.devices=2"}).outcome.job;
  job.folding = std::make_shared<RankFolding>(*job.graph, Cluster{.devices = 2}, std::vector<Ranks>{{0}, {1}}, true);
  const Program crossed{{"comm0"},
                        {{{0}, {{Step::run, 0, 0}, {Step::run, 0, 1}}}, {{1}, {{Step::run, 0, 1}, {Step::run, 0, 0}}}}};
  EXPECT_THAT([&] { execute(job, crossed); }, ThrowsMessage<Deadlock>(AllOf(HasSubstr("rank 0 waits in 'left'"),
                                                                            HasSubstr("rank 1 waits in 'right'"))));
}

TEST(Engine, FoldingChangesNothing) {
  const Scenario scenario = graph_scenario(
      "{ops: [{name: a, op: custom, read_bytes: 90 MB, ranks: [4], stream: side}, {name: b, op: custom, read_bytes: 50 "
      "MB},"
      " {name: r, op: all_reduce, bytes: 4 MB, after: [b], group: {size: 3}},"
      " {name: g, op: all_gather, bytes: 9 MB, after: [a], group: {size: 4, stride: 3}, stream: other}]}",
      {"cluster.devices=24", "timing={}", roles});
  const Result folded = simulate(scenario);
  const Result whole = simulate(scenario, {.fold = false});
  EXPECT_LT(folded.outcome.job.folding->ranks().size(), 24);
  for (const SimulatedRank& rank : folded.outcome.job.folding->ranks())
    for (const auto& [name, placed] : placed_on(folded, rank.rank))
      EXPECT_NEAR(placed_on(whole, rank.rank).at(name).end_us, placed.end_us, 1e-4) << name << " on " << rank.rank;
}

TEST(Memory, ActivationsLiveFromFirstUseToLast) {
  const Result result = run_graph(
      "{inputs: {x: {shape: [500]}, w: {shape: [500], weight: true}}, repeat: {count: 3, carry: {x: c}},"
      " ops: [{name: a, op: mul, inputs: [x, w]}, {name: b, op: neg, inputs: [a], in_place: a}, {name: c, op: neg, "
      "inputs: [b]}]}");
  EXPECT_EQ(result.memory.weights.count, 3000);
  EXPECT_EQ(result.memory.activations.count, 3000);  // x, and two at a time of the chain
}

}  // namespace
}  // namespace streamsim::testing
