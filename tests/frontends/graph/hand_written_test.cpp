#include <gmock/gmock.h>

#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

using ::testing::HasSubstr;

std::string refused(const std::string& graph) { return refusal(graph_scenario(graph)); }

TEST(HandWritten, OperatorsMayBeWrittenInAnyOrder) { EXPECT_EQ(placed_on(run_timed("b a; a")).at("b").start_us, 10); }

TEST(HandWritten, MistakesNameTheirKeyAndCause) {
  EXPECT_THAT(refused(timed_graph("first second; second first")), HasSubstr("'first' needs 'second' needs 'first'"));
  EXPECT_THAT(refused(timed_graph("gate; b gaet")),
              HasSubstr("graph.ops.1.inputs: no input or operator is named 'gaet'; did you mean 'gate'?"));
  EXPECT_THAT(refused(timed_graph("a; a")), HasSubstr("graph.ops.1.name"));
  EXPECT_THAT(refused(timed_graph("a; b a.1")), HasSubstr("'a' has 1 output"));
  EXPECT_THAT(refused("{ops: [{name: a, op: relu}]}"), HasSubstr("takes 1 input, not 0"));
  EXPECT_THAT(refused("{ops: [{name: a, op: custom}]}"), HasSubstr("has no work"));
}

TEST(HandWritten, ADependencyAcrossRanksNeedsASend) {
  EXPECT_THAT(refused("{ops: [{name: a, op: compute, time: 1 us, ranks: [0]}, {name: b, op: compute, time: 1 us, "
                      "inputs: [a], ranks: [1]}]}"),
              HasSubstr("join them with a send"));
}

TEST(HandWritten, AnOverwriteFixesTheWrittenOrder) {
  EXPECT_THAT(refused("{inputs: {x: {shape: [4]}}, ops: [{name: a, op: neg, inputs: [w]}, {name: w, op: relu, inputs: "
                      "[x], in_place: x}]}"),
              HasSubstr("write 'a' after 'w'"));
}

TEST(HandWritten, ACarryCannotJumpRanks) {
  EXPECT_THAT(refused("{inputs: {x: {shape: [4]}}, repeat: {count: 2, carry: {x: s}},"
                      " ops: [{name: s, op: send, inputs: [x], ranks: [0, 1]}]}"),
              HasSubstr("send it back first"));
}

TEST(HandWritten, ACarryMustFitItsInput) {
  EXPECT_THAT(
      refused(
          "{inputs: {x: {shape: [4, 4]}}, ops: [{name: y, op: sum, inputs: [x]}], repeat: {count: 2, carry: {x: y}}}"),
      HasSubstr("'y' is bf16 [1], so it cannot feed 'x'"));
}

}  // namespace
}  // namespace streamsim::testing
