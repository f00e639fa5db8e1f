#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "report/json/json.h"
#include "study/compare/compare.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

TEST(Search, BeatsHeftOnAFlowShop) {
  // Johnson's rule runs the short first stage first: 1 + 10 + 2 + 0.
  const std::string graph = "a:10; ra:2=comm a; b:1; rb:10=comm b";
  EXPECT_EQ(in_us(run_timed(graph, {"schedule.policy=heft"}).makespan()), 23);
  const Result found = run_timed(graph);
  EXPECT_EQ(in_us(found.makespan()), 13);
  EXPECT_EQ(found.gap(), 0);
}

TEST(Search, LeavesAStreamUnusedWhereItWouldCostAnEvent) {
  EXPECT_EQ(
      in_us(run_timed("a; b; j:1 a b; z:20=comm", {"schedule.streams={compute: 2}", "schedule.sync_overhead=50 us"})
                .makespan()),
      21);
}

TEST(Search, IsNotHeldUpByAView) {
  const Result viewed = run_graph(
      "{inputs: {x: {shape: [4, 4]}}, ops: [{name: a, op: comm, time: 10 us, inputs: [x]}, {name: v, op: transpose, "
      "inputs: [a]},"
      " {name: b, op: comm, time: 10 us, inputs: [v]}, {name: c, op: compute, time: 20 us}]}");
  EXPECT_EQ(in_us(viewed.makespan()), 20);
  EXPECT_EQ(viewed.syncs.waits, 0);
}

TEST(Search, KeepsWithinTheMemoryCap) {
  // Each branch holds 2 MB until its transfer ends, so overlap needs 4 MB.
  const std::string graph =
      "{ops: [{name: a, op: matmul, m: 1000, n: 1000, k: 1, time: 10 us}, {name: sa, op: comm, time: 10 us, inputs: "
      "[none, a]},"
      " {name: b, op: matmul, m: 1000, n: 1000, k: 1, time: 10 us}, {name: sb, op: comm, time: 10 us, inputs: [none, "
      "b]}],"
      " inputs: {none: {shape: [1]}}}";
  EXPECT_EQ(in_us(run_graph(graph).makespan()), 30);
  const Result capped = run_graph(graph, {"schedule.memory_cap=3 MB"});
  EXPECT_EQ(in_us(capped.makespan()), 40);
  EXPECT_TRUE(capped.memory.fits());
}

TEST(Search, ReordersAGraphThatDoesNotFitAsWritten) {
  const Result result = run_graph(
      "{ops: [{name: a, op: matmul, m: 1000, n: 1000, k: 1}, {name: b, op: matmul, m: 1000, n: 1000, k: 1},"
      " {name: sa, op: sum, inputs: [a]}, {name: sb, op: sum, inputs: [b]}], repeat: {count: 200}}",
      {"schedule.memory_cap=3 MB"});
  EXPECT_TRUE(result.memory.fits());
}

TEST(Search, RepeatsWhatItFindsInAWindow) {
  const Result found = run_graph(
      "{inputs: {x: {shape: [1]}}, repeat: {count: 200, carry: {x: z}},"
      " ops: [{name: a, op: compute, time: 10 us, inputs: [x]}, {name: ra, op: comm, time: 2 us, inputs: [a]},"
      " {name: b, op: compute, time: 1 us, inputs: [x]}, {name: rb, op: comm, time: 10 us, inputs: [b]},"
      " {name: c, op: compute, time: 1 us, inputs: [x]}, {name: rc, op: comm, time: 1 us, inputs: [c]},"
      " {name: z, op: compute, time: 1 us, inputs: [ra, rb, rc]}]}");
  EXPECT_EQ(in_us(found.makespan()), 200 * 15);
}

TEST(Search, EachRewriteHelpsALargePrefill) {
  for (const std::string_view rewrite : std::span(rewrite_names).first(3))
    EXPECT_GT(compare(qwen_scenario({"schedule.overlap=" + std::string(rewrite)})).speedup(), 1.01) << rewrite;
}

TEST(Search, GivesFewerSmsToACollectiveThatHasTimeToSpare) {
  const Result result = run_graph(
      "{ops: [{name: a, op: matmul, m: 16384, n: 16384, k: 16384}, {name: r, op: all_reduce, bytes: 200 MB}]}",
      {"cluster={device: h100-sxm, devices: 8}", "timing={}"});
  EXPECT_THAT(result.candidates,
              ::testing::Contains(::testing::Field(&Candidate::name, ::testing::HasSubstr("comm SMs"))));
}

TEST(Search, AChosenProgramReplaysWithItsRewrites) {
  const auto as_json = [](const Scenario& scenario) {
    return nlohmann::json::parse(json_report(scenario, simulate(scenario), Detail::every_operator));
  };
  for (const std::string_view rewrite : std::span(rewrite_names).first(3)) {
    const nlohmann::json chosen =
        as_json(qwen_scenario({"model.layers=4", "schedule.overlap=" + std::string(rewrite)}));
    EXPECT_EQ(as_json(qwen_scenario({"model.layers=4", "schedule.program=" + chosen["program"].dump()}))["ops"],
              chosen["ops"]);
  }
}

TEST(Compare, FindsTheSlowdownAtWhichTheGainVanishes) {
  // A fused collective of 3,200 us of arithmetic hides 1,500 of its 1,600 us of transfer.
  const Comparison found = compare(graph_scenario(
      "{ops: [{name: p, op: matmul, m: 80000, n: 1000, k: 20000}, {name: y, op: all_reduce, inputs: [p]}]}",
      {"cluster.devices=2", "schedule.overlap=fused_collectives"}));
  EXPECT_NEAR(found.break_even_slowdown.value(), 4700.0 / 3200, 0.01);
}

}  // namespace
}  // namespace streamsim::testing
