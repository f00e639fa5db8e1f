#include <gmock/gmock.h>

#include "cost/registry.h"
#include "scenario/document.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Reading and writing 2 MB each takes 2 us on the plain device.
const std::string two_kinds =
    "{inputs: {x: {shape: [1000000]}}, ops: [{name: a, op: neg, inputs: [x]}, {name: b, op: relu, inputs: [x]}]}";

double us_of(const Result& result, const std::string& name) { return in_us(placed_on(result).at(name).cost.duration); }

TEST(Overrides, ChangeOneKind) {
  EXPECT_EQ(us_of(run_graph(two_kinds, {"timing.operators.neg.scale=3"}), "a"), 6);
  EXPECT_EQ(us_of(run_graph(two_kinds, {"timing.operators.neg.scale=3"}), "b"), 2);
  EXPECT_EQ(us_of(run_graph(two_kinds, {"timing.operators.neg.time=7 us"}), "a"), 7);
  EXPECT_EQ(us_of(run_graph(two_kinds, {"timing.operators.neg={mma_ops: 5e9, vector_ops: {fp32: 1e6}}"}), "a"), 5);
}

TEST(Overrides, AScenarioAddsToItsDevicesOwn) {
  const Result result =
      run_graph(two_kinds, {"cluster.device.timing.operators.neg.time=7 us", "timing.operators.neg.scale=2"});
  EXPECT_EQ(us_of(result, "a"), 14);
  EXPECT_EQ(placed_on(result).at("a").cost.estimator, "override x2");
}

TEST(Overrides, DefineAKind) {
  const Result result =
      run_graph("{ops: [{name: a, op: my_kernel}]}", {"timing.operators.my_kernel={new: true, read_bytes: 8 MB}"});
  EXPECT_EQ(us_of(result, "a"), 4);
  EXPECT_EQ(result.outcome.job.graph->op(0).kind_name(), "my_kernel");
  EXPECT_THAT([] { graph_scenario(two_kinds, {"timing.operators.all_reduse.time=1 ms"}); },
              ::testing::ThrowsMessage<InputError>(HasSubstr("did you mean 'all_reduce'")));
}

TEST(Overrides, AnOperatorWithoutWorkFallsBackAloud) {
  const Result result = run_graph(two_kinds, {"graph.ops.0.op=custom"});
  EXPECT_EQ(us_of(result, "a"), 2);
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("'a' has no work given")));
}

Estimator constant(double seconds) {
  return {.name = "constant", .estimate = [=](const Query&, const Graph&) { return Estimate{seconds}; }};
}

Result run_with(const Registry& registry, const std::string& graph) {
  const std::string text = "cluster: {device: " + plain_device + "}\ntiming: {estimator: ideal}\ngraph: " + graph;
  return simulate(Document::from_text(text).with_registry(std::make_shared<Registry>(registry)).scenario());
}

TEST(Registry, ADevicesOwnEstimatorComesFirst) {
  Registry registry;
  registry.add("neg", constant(5e-6));
  registry.add("neg", constant(9e-6), {.device = "other"});
  EXPECT_EQ(us_of(run_with(registry, two_kinds), "a"), 5);
  registry.add("neg", {.scale = 4}, {.device = "plain"});
  EXPECT_EQ(us_of(run_with(registry, two_kinds), "a"), 8);
  EXPECT_EQ(us_of(run_with({}, two_kinds), "a"), 2);
}

TEST(Registry, RegisteringTwiceMustBeAskedFor) {
  Registry registry;
  registry.add("neg", constant(5e-6));
  EXPECT_THROW(registry.add("neg", constant(6e-6)), std::invalid_argument);
  EXPECT_THROW(registry.add("negate_it", constant(6e-6)), std::invalid_argument);
  EXPECT_THROW(registry.define("neg", constant(6e-6)), std::invalid_argument);
  registry.add("neg", constant(7e-6), {.replace = true});
  EXPECT_EQ(us_of(run_with(registry, two_kinds), "a"), 7);
}

TEST(Registry, ADeclinedOperatorFallsBackAndOthersDoNot) {
  Registry registry;
  registry.define("masked", {.name = "mask", .work = [](const Query& query, const Graph& block) -> std::optional<Work> {
                               if (query.op.inputs.size() < 2) return {};
                               return Work{.read = block.type(query.op.inputs[1]).bytes().times(10)};
                             }});
  const Result result = run_with(registry,
                                 "{inputs: {x: {shape: [1000000]}}, ops: [{name: a, op: masked, inputs: [x]}, {name: "
                                 "b, op: masked, inputs: [x, x]}]}");
  EXPECT_EQ(placed_on(result).at("a").cost.estimator, "fallback");
  EXPECT_EQ(us_of(result, "a"), 2);
  EXPECT_EQ(us_of(result, "b"), 10);
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("'a' was declined by the estimator 'mask'")));
}

}  // namespace
}  // namespace streamsim::testing
