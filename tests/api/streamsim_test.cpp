#include "api/streamsim.h"

#include <gmock/gmock.h>

#include "cli/invoke.h"

namespace streamsim::api {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using ::testing::ThrowsMessage;

const std::string examples = STREAMSIM_ROOT "/scenarios/";

// One product of 2 * 1000 * 500 * 2000 operations, on a device of 1 TFLOP/s and 1 TB/s: 2 ms.
Scenario product(const std::vector<std::string>& settings = {}) {
  return Scenario::from_text(R"(
cluster:
  device: {extends: h100-sxm, name: slow, matrix: {bf16: 1 TFLOP/s}, memory: {bandwidth: 1 TB/s}}
timing: {estimator: ideal}
graph:
  inputs: {x: {shape: [1000, 500]}, w: {shape: [500, 2000]}}
  ops:
    - {name: project, op: matmul, inputs: [x, w]}
)",
                             settings);
}

Options with_estimator(const std::string& kind, const Estimator& estimator) {
  Options options;
  options.estimators.add(kind, estimator);
  return options;
}

Estimator taking(double time) {
  return {.name = "mine", .seconds = [=](const Operator&) { return time; }};
}

Estimator doing(const Work& work) {
  return {.name = "mine", .work = [=](const Operator&) { return work; }};
}

auto refuses(const std::string& words) { return ThrowsMessage<Error>(HasSubstr(words)); }

TEST(Api, GivesTheCommandsJsonAndVersion) {
  const std::string path = examples + "branches.yaml";
  const Scenario scenario = Scenario::from_file(path, {"name=mine"});
  EXPECT_EQ(scenario.run({.list_operators = true}).json,
            invoke({"run", path, "--set", "name=mine", "--json", "--ops"}).out);
  const Comparison found = scenario.compare({.jobs = 2});
  EXPECT_EQ(found.json, invoke({"compare", path, "--set", "name=mine", "--json"}).out);
  EXPECT_GT(found.speedup, 1);
  EXPECT_DOUBLE_EQ(found.speedup, found.single.makespan_s / found.multi.makespan_s);
  EXPECT_EQ("streamsim " + version() + "\n", invoke({"--version"}).out);
}

TEST(Api, GivesTheMainFiguresAndLeavesTheOriginalAlone) {
  const Scenario scenario = product();
  EXPECT_DOUBLE_EQ(scenario.with({"timing.operators.matmul.scale=3"}).run().makespan_s, 6e-3);
  EXPECT_FALSE(scenario.with({"cluster.device.memory.capacity=1 MB"}).run().fits);
  const Result result = scenario.run();
  EXPECT_DOUBLE_EQ(result.makespan_s, 2e-3);
  EXPECT_DOUBLE_EQ(result.compute_s, 2e-3);
  EXPECT_EQ(result.peak_memory_bytes, 2 * (500'000 + 1'000'000 + 2'000'000));
  EXPECT_TRUE(result.fits);
}

TEST(Api, AnEstimatorSeesItsOperator) {
  Operator seen;
  const Options options = with_estimator("matmul", {.seconds = [&](const Operator& op) {
                                           seen = op;
                                           return op.work.mma_ops.at("bf16") / 4e12;
                                         }});
  EXPECT_DOUBLE_EQ(product().run(options).makespan_s, 0.5e-3);
  EXPECT_EQ(seen.name, "project");
  EXPECT_EQ(seen.kind, "matmul");
  EXPECT_EQ(seen.device, "slow");
  EXPECT_THAT(seen.inputs.at(1).shape, ElementsAre(500, 2000));
  EXPECT_THAT(seen.outputs.at(0).shape, ElementsAre(1000, 2000));
  EXPECT_EQ(seen.outputs.at(0).dtype, "bf16");
  EXPECT_THAT(seen.sizes, ElementsAre(Pair("batch", 1), Pair("k", 500), Pair("m", 1000), Pair("n", 2000)));
  EXPECT_THAT(seen.work.mma_ops, ElementsAre(Pair("bf16", 2e9)));
}

TEST(Api, WorkIsTimedByTheDevice) {
  EXPECT_DOUBLE_EQ(product().run(with_estimator("matmul", doing({.read_bytes = 7'000'000}))).makespan_s, 7e-6);
  Options options;
  options.estimators.define("my_kernel", doing({.mma_ops = {{"bf16", 5e9}}}));
  const Scenario scenario = product({"graph.ops.0.op=my_kernel"});
  EXPECT_DOUBLE_EQ(scenario.run(options).makespan_s, 5e-3);
  EXPECT_THAT([&] { scenario.run(); }, refuses("my_kernel"));
}

TEST(Api, ATimedKernelStillSharesItsDevice) {
  const Scenario two =
      product({"graph.ops=[{name: a, op: matmul, inputs: [x, w], stream: compute0},"
               " {name: b, op: matmul, inputs: [x, w], stream: compute1}]",
               "schedule.streams={compute: 2}"});
  EXPECT_GT(two.run(with_estimator("matmul", taking(1))).makespan_s, 1.5);
}

TEST(Api, ADeclinedOperatorIsTimedByItsOperands) {
  const Result result =
      product().run(with_estimator("matmul", {.name = "shy", .seconds = [](const Operator&) { return std::nullopt; }}));
  EXPECT_DOUBLE_EQ(result.makespan_s, 7e-6);
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("declined by the estimator 'shy'")));
}

TEST(Api, StackedEstimatorsAreAskedLatestFirst) {
  const auto for_rows = [](std::int64_t rows, const Answer& answer) {
    return [=](const Operator& op) { return op.sizes.at("m") == rows ? answer : Decline{}; };
  };
  Options options;
  options.estimators.stack("matmul", for_rows(7, 1.0));
  const Result built_in = product().run(options);
  EXPECT_DOUBLE_EQ(built_in.makespan_s, 2e-3);
  EXPECT_THAT(built_in.warnings, ElementsAre());
  options.estimators.add("matmul", taking(2));
  EXPECT_DOUBLE_EQ(product().run(options).makespan_s, 2);
  options.estimators.stack("matmul", for_rows(1000, 3.0));
  options.estimators.stack("matmul", for_rows(8, 4.0));
  EXPECT_DOUBLE_EQ(product().run(options).makespan_s, 3);
  options.estimators.stack("matmul", for_rows(1000, Work{.read_bytes = 5'000'000}));
  EXPECT_DOUBLE_EQ(product().run(options).makespan_s, 5e-6);
  EXPECT_DOUBLE_EQ(product({"graph.ops.0.time=9 s"}).run(options).makespan_s, 9);
  EXPECT_THAT([&] { options.estimators.stack("matmull", for_rows(1, 1.0)); }, refuses("did you mean 'matmul'"));
}

TEST(Api, ASweepHasTypedPointsAndUsesTheEstimators) {
  Options options = with_estimator("matmul", {.scale = 2});
  std::size_t done = 0;
  options.on_progress = [&](std::size_t now, std::size_t /*total*/) { done = now; };
  const Sweep sweep = product({"sweep={graph.inputs.x.shape: [[1000, 500], [1, 2], [3000, 500]]}"}).sweep(options);
  ASSERT_EQ(sweep.points.size(), 3);
  EXPECT_EQ(done, 3);
  EXPECT_DOUBLE_EQ(sweep.points[0].result.value().makespan_s, 4e-3);
  EXPECT_THAT(sweep.points[1].error, HasSubstr("cannot multiply"));
  EXPECT_DOUBLE_EQ(sweep.points[2].result.value().makespan_s, 12e-3);
  EXPECT_THAT(sweep.points[2].settings.at("graph.inputs.x.shape"), HasSubstr("3000"));
  EXPECT_THAT([] { product().sweep(); }, refuses("nothing to sweep"));
}

TEST(Api, APlansWinnerRunsAsItWasPlanned) {
  const Scenario scenario = Scenario::from_text(
      "{cluster: {device: h100-sxm}, model: {extends: gpt2, layers: 1}, parallel: {tp: 1},"
      " workload: {phase: decode, batch: 1, context: 64}, plan: {max_devices: 1}}");
  const Plan plan = scenario.plan();
  ASSERT_FALSE(plan.ranked.empty());
  EXPECT_DOUBLE_EQ(Scenario::from_text(plan.winner).run().makespan_s, plan.ranked[0].result.value().makespan_s);
}

TEST(Api, ARunCanBeCancelled) {
  EXPECT_THROW(product().run({.is_cancelled = [] { return true; }}), Cancelled);
  EXPECT_DOUBLE_EQ(product().run({.is_cancelled = [] { return false; }}).makespan_s, 2e-3);
}

TEST(Api, CopiesOfEstimatorsAreApart) {
  Options first = with_estimator("matmul", taking(1));
  Options second = first;
  EXPECT_THAT([&] { second.estimators.add("matmul", taking(2)); }, refuses("already has an estimator"));
  second.estimators.add("matmul", {.scale = 2, .replace = true});
  first.estimators.add("matmul", {.scale = 9, .device = "another"});
  EXPECT_DOUBLE_EQ(product().run(first).makespan_s, 1);
  EXPECT_DOUBLE_EQ(product().run(second).makespan_s, 4e-3);
}

TEST(Api, EstimatorsReachServing) {
  const Scenario scenario = Scenario::from_file(examples + "llama-8b-serving.yaml", {"workload.requests.count=5"});
  const Serving plain = scenario.run().serving.value();
  EXPECT_EQ(plain.completed, 5);
  EXPECT_GT(scenario.run(with_estimator("matmul", {.scale = 3})).serving.value().tpot.p50_s, 2 * plain.tpot.p50_s);
}

TEST(Api, ABackwardKernelShowsAllItsWork) {
  const Scenario scenario = Scenario::from_text(
      "{cluster: {device: h100-sxm}, model: {extends: gpt2, layers: 1}, workload: {phase: train, batch: 1, tokens: "
      "128}}");
  double least = HUGE_VAL;
  double most = 0;
  scenario.run(with_estimator("attention", {.work = [&](const Operator& op) {
                                least = std::min(least, op.work.mma_ops.at("bf16"));
                                most = std::max(most, op.work.mma_ops.at("bf16"));
                                return op.work;
                              }}));
  EXPECT_GE(most, 2 * least);
}

TEST(Api, EveryMistakeIsAnError) {
  EXPECT_THAT([] { Scenario::from_file("missing.yaml"); }, refuses("missing.yaml"));
  EXPECT_THAT([] { Scenario::from_text("a: ["); }, refuses("scenario.yaml:1:"));
  EXPECT_THAT([] { product().with({"no value"}); }, refuses("no value"));
  EXPECT_THAT([] { product({"timing.estimater=ideal"}).run(); }, refuses("did you mean 'estimator'"));
  EXPECT_THAT([] { product().run({.jobs = 0}); }, refuses("jobs"));
  EXPECT_THAT([] { Estimators().add("matmull", {}); }, refuses("did you mean 'matmul'"));
  EXPECT_THAT([] { Estimators().define("mine", {.device = "slow"}); }, refuses("for all devices"));
  EXPECT_THAT(
      [] { product({"schedule.program=[{wait: never, stream: compute0}, {run: project, stream: compute0}]"}).run(); },
      refuses("unsafe"));
}

TEST(Api, ABadEstimateIsBlamedOnItsOperator) {
  for (const Estimator& bad : {taking(-1), taking(NAN), taking(1e300), doing({.read_bytes = -1}),
                               doing({.mma_ops = {{"bf61", 1}}}), doing({.vector_ops = {{"fp32", HUGE_VAL}}})})
    EXPECT_THAT([&] { product().run(with_estimator("matmul", bad)); },
                AllOf(refuses("scenario.yaml:8:"), refuses("'project'")));
  const Estimator throws{.seconds = [](const Operator&) -> double { throw std::domain_error("mine"); }};
  EXPECT_THROW(product().run(with_estimator("matmul", throws)), std::domain_error);
}

}  // namespace
}  // namespace streamsim::api
