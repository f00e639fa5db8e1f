#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "cli/invoke.h"
#include "frontends/dataflow/dataflow_summary.h"
#include "frontends/graph/dataflow_operator.h"
#include "frontends/graph/graph_frontend.h"
#include "scenario/document.h"
#include "study/compare/compare.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

using ::testing::HasSubstr;

// 100 SMs: a lane has 10 TFLOP/s, and draws up to 60 GB/s of the 2 TB/s.
const std::string reduction = R"({tasks: {seq: 4}, ranges: {kv: [4096, 256, 256, 256]}, lanes: 8, handoff: 0 us,
  types: {Partial: {value: {shape: [1500], dtype: fp32}}},
  stages: [{kind: partial, range: kv, output: Partial, per_task: {time: 5 us}, per_item: {time: 20 ns}},
           {kind: reduce, shape: flat, per_task: {time: 3 us}}, {kind: finalize, per_task: {time: 3 us}}]})";

const std::string experts = R"({tasks: {expert: 4}, ranges: {tokens: 256}, lanes: 8,
  types: {Shard: {value: {shape: [1500], dtype: fp32}}, Whole: {value: {shape: [3000], dtype: fp32}}},
  stages: [{kind: map, name: up, range: tokens, split: 128, output: Shard, per_task: {time: 10 us}},
           {kind: reshard, output: Whole, shards: 2},
           {kind: map, name: down, range: tokens, split: 128, output: Shard, per_task: {time: 10 us}}]})";

std::string text_of(const std::string& program) {
  return fmt::format("cluster: {{device: {}}}\ntiming: {{estimator: ideal}}\ndataflow: {}\n", plain_device, program);
}

Scenario scenario_of(const std::string& program, const Settings& settings = {}) {
  return Document::from_text(text_of(program), settings).scenario();
}

double time_of(const std::string& program, const Settings& settings = {}) {
  return in_us(simulate(scenario_of(program, settings)).makespan());
}

const std::string split_in_four = "dataflow.stages.0.split=1024";

TEST(Dataflow, SplittingALongSequencePays) {
  EXPECT_DOUBLE_EQ(time_of(reduction), 5 + 81.92 + 3);
  EXPECT_DOUBLE_EQ(time_of(reduction, {split_in_four}), 5 + 20.48 + 3 + 3);
  // Five pieces of 820 and the three short sequences fill the 8 lanes.
  const Result found = simulate(scenario_of(reduction, {"dataflow.stages.0.split=auto"}));
  EXPECT_DOUBLE_EQ(in_us(found.makespan()), 5 + 16.4 + 3 + 3);
  EXPECT_EQ(lanes_of(found).stages[0].stage.split, 820);
  for (const Candidate& candidate : found.candidates) EXPECT_GE(candidate.makespan, found.makespan());
}

TEST(Dataflow, TheShapeOfAReduction) {
  EXPECT_DOUBLE_EQ(time_of(reduction, {split_in_four, "dataflow.stages.1.shape=tree"}), 25.48 + 2 * 3 + 3);
  EXPECT_DOUBLE_EQ(time_of(reduction, {split_in_four, "dataflow.stages.1.shape=chain"}), 25.48 + 3 * 3 + 3);
  // At 1 us a value, one task merges 8 values in 8 us, and a tree in 3 rounds of 2 us.
  const Result found = simulate(scenario_of(reduction, {"dataflow.lanes=16", "dataflow.stages.0.split=512",
                                                        "dataflow.stages.1={kind: reduce, per_item: {time: 1 us}}"}));
  EXPECT_EQ(lanes_of(found).stages[1].stage.shape, ReduceShape::tree);
  EXPECT_DOUBLE_EQ(in_us(found.makespan()), 15.24 + 6 + 3);
}

TEST(Dataflow, HandoffsAreSizedByTheTypes) {
  EXPECT_DOUBLE_EQ(time_of(experts, {"dataflow.handoff=0 us"}), 20);
  EXPECT_DOUBLE_EQ(time_of(experts, {"dataflow.handoff=4 us"}), 24);
  // One shard is on the lane already, and the other's 6,000 bytes take 0.1 us.
  EXPECT_DOUBLE_EQ(time_of(experts), 20 + 1 + 0.1);
  EXPECT_DOUBLE_EQ(time_of(experts, {"dataflow.stages.1.via=cluster"}), 20 + 0.2 + 0.1);
  EXPECT_DOUBLE_EQ(time_of(experts, {"schedule.policy=serial"}), 20 + 1 + 0.2);
  const Result apart = simulate(scenario_of(experts, {"dataflow.stages.1.via=cluster", "dataflow.cluster_size=1"}));
  EXPECT_DOUBLE_EQ(in_us(apart.makespan()), 21.1);
  EXPECT_THAT(apart.warnings, ::testing::Contains(HasSubstr("leave their cluster")));
}

TEST(Dataflow, LanesShareMemoryAndNotArithmetic) {
  const auto time = [](int tasks, const std::string& work, const Settings& settings = {}) {
    return time_of(fmt::format("{{tasks: {{i: {}}}, types: {{T: {{v: {{shape: [1]}}}}}},"
                               " stages: [{{kind: map, output: T, per_task: {{{}}}}}]}}",
                               tasks, work),
                   settings);
  };
  EXPECT_DOUBLE_EQ(time(1, "mma_ops: 1e8"), 10);
  EXPECT_DOUBLE_EQ(time(100, "mma_ops: 1e8"), 10);
  EXPECT_DOUBLE_EQ(time(101, "mma_ops: 1e8"), 20);
  EXPECT_DOUBLE_EQ(time(33, "read_bytes: 600 kB"), 10);
  EXPECT_NEAR(time(100, "read_bytes: 600 kB"), 30, 1e-4);
  EXPECT_DOUBLE_EQ(time(100, "read_bytes: 600 kB", {"timing.contention=none"}), 10);
}

TEST(Dataflow, APersistentKernelFillsTheTailAndSavesLaunches) {
  // Three tasks in each of two stages, on two lanes: two waves for each kernel, or three in all.
  const Settings odd{"dataflow.tasks.expert=3", "dataflow.ranges.tokens=128", "dataflow.lanes=2",
                     "dataflow.handoff=0 us"};
  const Comparison ideal = compare(scenario_of(experts, odd));
  EXPECT_DOUBLE_EQ(in_us(ideal.single.makespan()), 40);
  EXPECT_DOUBLE_EQ(in_us(ideal.multi.makespan()), 30);
  EXPECT_DOUBLE_EQ(lanes_of(ideal.single).utilisation, 0.75);
  EXPECT_DOUBLE_EQ(lanes_of(ideal.multi).utilisation, 1);
  EXPECT_EQ(ideal.single.totals.kernels, 2);
  EXPECT_EQ(ideal.multi.totals.kernels, 1);

  Settings launched = odd;
  launched.emplace_back("timing.estimator=calibrated");
  const Comparison real = compare(scenario_of(experts, launched));
  EXPECT_DOUBLE_EQ(in_us(real.single.makespan()), 40 + 2 * 2);
  EXPECT_DOUBLE_EQ(in_us(real.multi.makespan()), 30 + 2);

  // Four lanes work until the short sequences are finalized, and then one.
  EXPECT_DOUBLE_EQ(in_us(lanes_of(simulate(scenario_of(reduction))).tail), 89.92 - 13.12);
}

TEST(Dataflow, RandomProgramsAreSafeBoundedAndKeepTheirWork) {
  std::mt19937 random(8);
  const auto pick = [&](int least, int most) { return least + static_cast<int>(random() % (most - least + 1)); };
  for (int trial = 0; trial < 40; ++trial) {
    const std::array lengths{pick(1, 900), pick(0, 200), pick(0, 50), pick(0, 3)};
    const bool reduces = trial % 2 == 0;
    const std::string cut = fmt::format(
        "range: r, split: {}, placement: {}, output: T, per_item: {{read_bytes: 4096, mma_ops: 1000}}",
        trial % 5 == 0 ? "auto" : std::to_string(pick(10, 300)), pick(0, 1) == 0 ? "cluster" : "round_robin");
    const std::string stages =
        reduces ? fmt::format("{{kind: partial, {}}}, {{kind: reduce}}", cut)
                : fmt::format("{{kind: map, {0}}}, {{kind: reshard, output: W, shards: 3}}, {{kind: map, {0}}}", cut);
    const Scenario scenario = scenario_of(fmt::format(
        "{{tasks: {{a: 4, b: 2}}, ranges: {{r: [{}, {}, {}, {}]}}, lanes: {}, cluster_size: 4,"
        " types: {{T: {{v: {{shape: [8]}}}}, W: {{v: {{shape: [24]}}}}}}, stages: [{}, {{kind: finalize}}]}}",
        lengths[0], lengths[1], lengths[2], lengths[3], trial % 5 == 0 ? pick(1, 8) : pick(1, 60), stages));
    const Comparison both = compare(scenario);
    for (const Result* result : {&both.single, &both.multi}) {
      double mma_ops = 0;
      for (const auto& [name, placed] : placed_on(*result)) mma_ops += placed.cost.work.total_mma_ops();
      EXPECT_DOUBLE_EQ(mma_ops, (reduces ? 2 : 4) * 1000.0 * (lengths[0] + lengths[1] + lengths[2] + lengths[3]));
      EXPECT_TRUE(verify(result->outcome.job, result->outcome.program).safe()) << trial;
      EXPECT_LE(result->lower_bound, result->makespan()) << trial;
      EXPECT_LE(lanes_of(*result).utilisation, 1 + 1e-12) << trial;
      EXPECT_LE(lanes_of(*result).tail, result->makespan()) << trial;
    }
    EXPECT_EQ(both.multi.serial_makespan, both.single.makespan()) << trial;
    EXPECT_EQ(simulate(scenario, {.jobs = 3}).makespan(), both.multi.makespan()) << trial;
  }
}

TEST(Dataflow, AProgramStandsAsAnOperator) {
  const std::string graph = fmt::format(
      "{{ops: [{{name: a, op: dataflow, program: {0}}}, {{name: b, op: dataflow, after: a, program: {0}}},"
      " {{name: c, op: dataflow, after: b, program: {1}}}]}}",
      reduction, experts);
  const Scenario scenario = graph_scenario(graph, {"graph.ops.1.program.stages.0.split=none"});
  EXPECT_EQ(price_programs(scenario, dynamic_cast<const GraphFrontend&>(*scenario.frontend).spec(), 1).simulated, 2);
  const Result result = simulate(scenario);
  EXPECT_DOUBLE_EQ(in_us(result.makespan()), 2 * 89.92 + 21.1);
  const Cost cost = placed_on(result).at("c").cost;
  EXPECT_EQ(cost.work.read, Bytes{48'000});
  EXPECT_DOUBLE_EQ(cost.demand.sms, 0.08);
  EXPECT_EQ(compare(scenario).multi.makespan(), result.makespan());
  EXPECT_TRUE(verify(scenario).safe());
  EXPECT_THAT(refusal(graph_scenario(graph, {"graph.ops.2.program.stages.1.shards=3"})),
              HasSubstr("graph.ops.2.program.stages.1.shards: "));
}

TEST(Dataflow, RefusesWhatCannotRun) {
  EXPECT_THAT(refusal(scenario_of(experts, {"dataflow.lanes=101"})), HasSubstr("has 100 SMs"));
  EXPECT_THAT(refusal(scenario_of(experts, {"dataflow.ranges.tokens=2000000000"})),
              HasSubstr("limit of 100,000 tasks"));
  EXPECT_THAT(refusal(scenario_of(experts, {"schedule.policy=heft"})), HasSubstr("schedule.policy: "));
  EXPECT_THAT(refusal(scenario_of(experts, {"schedule.streams.compute=2"})), HasSubstr("cannot go with 'dataflow'"));
}

TEST(Dataflow, AWrittenProgramIsVerified) {
  const auto written = [](const std::string& steps) {
    return scenario_of(experts, {"dataflow.tasks.expert=1", "dataflow.ranges.tokens=128", "dataflow.handoff=0 us",
                                 "schedule.program=[{run: 'up[0].0', stream: lane0}, " + steps + "]"});
  };
  EXPECT_DOUBLE_EQ(in_us(simulate(written("barrier, {run: 'down[0].0', stream: lane1}")).makespan()), 20);
  EXPECT_FALSE(verify(written("{run: 'down[0].0', stream: lane1}")).safe());
  EXPECT_THAT(refusal(written("{run: 'down[0].0', stream: lane0}")), HasSubstr("is placed on lane1"));
}

TEST(Dataflow, CommandsReportLanesAndBlameLines) {
  const ScratchFolder folder;
  const std::string file = folder.write("experts.yaml", text_of(experts));
  EXPECT_THAT(invoke({"compare", file, "--trace", folder.path("trace.json")}).out, HasSubstr("Utilisation of 8 lanes"));
  EXPECT_THAT(folder.read("trace.json"), HasSubstr("\"lane7\""));
  EXPECT_THAT(invoke({"run", file, "--json", "--ops"}).out,
              ::testing::AllOf(HasSubstr("\"lane_utilisation\""), HasSubstr("\"tail_s\""), HasSubstr("down[3].1")));
  EXPECT_EQ(invoke({"sweep", file, "--set", "sweep.dataflow.lanes=[2, 4]"}).status, 0);
  const Invocation wrong = invoke({"run", file, "--set", "dataflow.types.Whole.value.dtype=fp16"});
  EXPECT_EQ(wrong.status, 2);
  EXPECT_THAT(wrong.err, HasSubstr("experts.yaml:6:"));
}

TEST(Dataflow, TheShippedProgramsGainFromOneKernel) {
  for (const std::string name : {"split-kv-decode", "hot-expert"}) {
    const Document document(Request{.path = STREAMSIM_ROOT "/scenarios/" + name + ".yaml"});
    EXPECT_GT(compare(document.scenario()).speedup(), 1) << name;
  }
}

}  // namespace
}  // namespace streamsim::testing
