#include <gmock/gmock.h>

#include "core/error.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// A product of 2 * 1000^3 operations takes 2 us, and its three tensors of 2 MB take 3 us.
const std::string three_layers = R"({
  inputs: {x: {shape: [1000, 1000]}},
  blocks: {
    layer: {inputs: {x: {shape: [1000, 1000]}, w: {shape: [1000, 1000], weight: true}},
            ops: [{name: y, op: matmul, inputs: [x, w]}]},
    head: {inputs: {h: {shape: [1000, 1000]}}, ops: [{name: loss, op: compute, time: 5 us, inputs: [h]}]}},
  calls: [{name: l.0, block: layer, layer: 0}, {name: l.1, block: layer, layer: 1, feed: {x: l.0.y}},
          {name: l.2, block: layer, layer: 2, feed: {x: l.1.y}}, {name: end, block: head, feed: {h: l.2.y}}]})";

TEST(Blocks, CallsRunInTheOrderOfTheirFeedsAndArePricedOnce) {
  const Result result = run_graph(three_layers, {"schedule.streams={compute: 4}"});
  EXPECT_EQ(placed_on(result).at("l.2.y").start_us, 6);
  EXPECT_EQ(in_us(result.outcome.timeline.makespan), 14);
  EXPECT_EQ(result.outcome.job.graph->operators().size(), 2);
}

TEST(Blocks, CallsOfOneLayerShareItsWeights) {
  const auto weights = [](const Settings& settings) { return run_graph(three_layers, settings).memory.weights.count; };
  EXPECT_EQ(weights({}), 6'000'000);
  EXPECT_EQ(weights({"graph.calls.2.layer=0"}), 4'000'000);
  EXPECT_EQ(weights({"graph.calls.1.feed.w=l.0.w"}), 4'000'000);
  EXPECT_EQ(weights({"graph.calls.0={name: l.0, block: layer}", "graph.calls.1={name: l.1, block: layer}"}), 6'000'000);
}

TEST(Blocks, MistakesNameTheirKeyAndCause) {
  const auto refused = [](const std::string& setting) { return refusal(graph_scenario(three_layers, {setting})); };
  EXPECT_THAT(refused("graph.calls.1.feed.x=l.2.y"), HasSubstr("graph.calls.1.feed.x: 'l.2.y' is neither"));
  EXPECT_THAT(refused("graph.calls.1.feed.x=l.0.z"), HasSubstr("no input or operator is named 'z'"));
  EXPECT_THAT(refused("graph.calls.3.feed={}"), HasSubstr("nothing feeds the input 'h'"));
  EXPECT_THAT(refused("graph.calls.3.name=l.0"), HasSubstr("taken by an earlier call"));
  EXPECT_THAT(refused("graph.blocks.head.inputs.h.dtype=int64"), HasSubstr("cannot feed 'h', which is int64"));
  EXPECT_THAT(refused("graph.blocks.layer.ops.0.inputs=[x, v]"), HasSubstr("graph.blocks.layer.ops.0.inputs"));
  for (const auto& [setting, cause] : {std::pair("graph.calls.0.block=leyer", "did you mean 'layer'"),
                                       std::pair("graph.calls.3.block=layer", "nothing calls the block 'head'"),
                                       std::pair("graph.repeat.count=2", "cannot go with 'blocks'")}) {
    const Settings settings{setting};
    EXPECT_THAT([&] { graph_scenario(three_layers, settings); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  }
}

Work work_of_last(const std::string& ops, const Settings& settings = {}) {
  const std::string inputs =
      "{x: {shape: [100, 10]}, ids: {shape: [100], dtype: int64}, mask: {shape: [10], dtype: bool}}";
  return placed_on(run_graph("{inputs: " + inputs + ", ops: [" + ops + "]}", settings)).at("y").cost.work;
}

TEST(StatedOutputs, AStreamingKernelWritesThem) {
  const Work select = work_of_last("{name: y, op: pointwise, inputs: [x, mask], ops_per_element: 3}");
  EXPECT_EQ(select.traffic().count, 2000 + 10 + 2000);
  EXPECT_EQ(select.total_vector_ops(), 3000);
  EXPECT_EQ(work_of_last("{name: y, op: relu, inputs: [x], outputs: [{shape: [100, 10], dtype: bool}]}").write.count,
            1000);
  EXPECT_EQ(work_of_last("{name: y, op: pointwise, outputs: [{shape: [7], dtype: int64}]}").traffic().count, 56);
}

TEST(StatedOutputs, AnOpaqueOperatorIsTimedByItsBytesWithAWarning) {
  const Result result = run_graph(
      "{inputs: {x: {shape: [1000, 1000]}}, ops: [{name: sort, op: opaque, inputs: [x],"
      " outputs: [{shape: [1000, 1000]}, {shape: [1000, 1000], dtype: int64}]}]}");
  EXPECT_EQ(in_us(result.outcome.timeline.makespan), 6);
  EXPECT_THAT(result.warnings, ::testing::ElementsAre(HasSubstr("'sort' is opaque")));
}

TEST(StatedOutputs, TwoSlicesOfOneShapeAreBothReadByAFusedKernel) {
  const std::string half = "op: view, inputs: [x], outputs: [{shape: [100, 5], strides: [10, 1]}]}";
  const Result result = run_graph("{inputs: {x: {shape: [100, 10]}}, ops: [{name: a, " + half + ", {name: b, " + half +
                                      ", {name: g, op: silu, inputs: [a]}, {name: y, op: mul, inputs: [g, b]}]}",
                                  {"fusion=basic"});
  EXPECT_EQ(placed_on(result).at("g+y").cost.work.traffic().count, 2000 + 1000);
}

TEST(StatedOutputs, AGraphOfEveryKernelPaysNoFurtherPasses) {
  const auto time = [](const Settings& settings) {
    Settings all{"timing.estimator=calibrated", "software={pointwise_passes: 3}"};
    all.insert(all.end(), settings.begin(), settings.end());
    const std::string graph = "{inputs: {x: {shape: [9000, 9000]}}, ops: [{name: y, op: neg, inputs: [x]}]}";
    return in_us(placed_on(run_graph(graph, all)).at("y").cost.duration);
  };
  EXPECT_NEAR(time({}) / time({"graph.every_kernel=true"}), 3, 1e-6);
}

}  // namespace
}  // namespace streamsim::testing
