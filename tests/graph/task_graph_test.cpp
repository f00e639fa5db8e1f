#include <gmock/gmock.h>

#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

using ::testing::ElementsAre;

std::vector<std::string> predecessors(const std::string& ops, const std::string& name, const Settings& settings = {}) {
  const Result result = run_graph("{inputs: {x: {shape: [8, 8]}}, ops: [" + ops + "]}", settings);
  const TaskGraph& graph = *result.outcome.job.graph;
  std::vector<std::string> names;
  for (TaskId task = 0; task < graph.size(); ++task)
    if (graph.name(task) == name)
      for (const TaskId before : graph.predecessors(task)) names.push_back(graph.name(before));
  return names;
}

TEST(TaskGraph, EachOfSeveralOutputsKeepsItsProducer) {
  EXPECT_THAT(predecessors("{name: r, op: all_reduce, inputs: [x, x]}, {name: z, op: neg, inputs: [r.1]}", "z"),
              ElementsAre("r"));
}

TEST(TaskGraph, AnOverwriteFollowsEarlierReadersEvenThroughAView) {
  const std::string ops =
      "{name: t, op: transpose, inputs: [x]}, {name: early, op: neg, inputs: [t]},"
      "{name: w, op: relu, inputs: [x], in_place: x}, {name: late, op: neg, inputs: [t]}";
  EXPECT_THAT(predecessors(ops, "w"), ElementsAre("early"));
  EXPECT_THAT(predecessors(ops, "late"), ElementsAre("t", "w"));
}

TEST(TaskGraph, AnOverwriteOnOneRankHidesNoWriteOnOthers) {
  const std::string ops =
      "{name: all, op: relu, inputs: [x], in_place: x}, {name: one, op: neg, inputs: [x], in_place: x, ranks: [0]},"
      "{name: z, op: neg, inputs: [x]}";
  EXPECT_THAT(predecessors(ops, "z", {"cluster.devices=2"}), ElementsAre("all", "one"));
}

TEST(TaskGraph, ACarriedOutputChainsTheRepeats) {
  EXPECT_THAT(predecessors("{name: y, op: neg, inputs: [x]}", "r2.y", {"graph.repeat={count: 3, carry: {x: y}}"}),
              ElementsAre("r1.y"));
}

TEST(Dag, SortKeepsTheNumberingWhereItCanAndFindsCycles) {
  EXPECT_THAT(Dag(4, {{2, 1}}).sort().order, ElementsAre(0, 2, 1, 3));
  EXPECT_THAT(Dag(4, {{1, 2}, {2, 3}, {3, 1}}).sort().cycle, ElementsAre(1, 3, 2));
}

}  // namespace
}  // namespace streamsim::testing
