#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "core/text.h"
#include "graph/passes/walks.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::FieldsAre;

Result fused(const std::string& graph, const std::string& mode, Settings settings = {}) {
  settings.insert(settings.end(), {"fusion=" + mode, "schedule.policy=serial"});
  return run_graph(graph, settings);
}

// Kernels, bytes and reorders.
std::tuple<std::int64_t, std::int64_t, std::int64_t> counts(const std::string& graph, const std::string& mode) {
  const Totals totals = fused(graph, mode).totals;
  return {totals.kernels, totals.hbm_bytes.count, totals.loop_reorders};
}

auto is_refused_for(Obstacle obstacle) {
  return ::testing::ResultOf([](const Result& result) { return result.outcome.job.graph->workload().unfused; },
                             Contains(Field(&Unfused::obstacle, obstacle)));
}

// Each tensor of these is 8 x 16 x 4 = 512 bytes.
std::string on_matrices(const std::string& ops) {
  return "{inputs: {x: {shape: [8, 16], dtype: fp32}, y: {shape: [8, 16], strides: [1, 8], dtype: fp32},"
         " w: {shape: [16, 16], dtype: fp32}}, ops: [" +
         ops + "]}";
}

TEST(Fusion, AChainKeepsOnlyItsEnds) {
  const std::string graph = on_matrices(
      "{name: a, op: neg, inputs: [x]}, {name: b, op: relu, inputs: [a]}, {name: c, op: add, inputs: [b, x]}");
  EXPECT_THAT(counts(graph, "none"), FieldsAre(3, 7 * 512, 0));
  EXPECT_THAT(counts(graph, "basic"), FieldsAre(1, 2 * 512, 0));
  const Result result = fused(graph, "basic");
  EXPECT_EQ(result.totals.kernels_saved, 2);
  EXPECT_EQ(result.totals.bytes_saved.count, 5 * 512);
  EXPECT_TRUE(placed_on(result).contains("a+b+c"));
  EXPECT_EQ(fused(graph, "basic", {"graph.outputs=[a, c]"}).totals.hbm_bytes.count, 3 * 512);
}

TEST(Fusion, AColumnMajorProducerIsReorderedAndThenMerges) {
  const std::string graph = on_matrices(
      "{name: a, op: neg, inputs: [x]}, {name: b, op: neg, inputs: [y]}, {name: z, op: add, inputs: [a, b]}");
  EXPECT_THAT(counts(graph, "basic"), FieldsAre(2, 5 * 512, 0));
  EXPECT_THAT(fused(graph, "basic"), is_refused_for(Obstacle::walks));
  EXPECT_THAT(counts(graph, "reorder"), FieldsAre(1, 3 * 512, 1));

  const Terms column_major{{8, 1}, {16, 8}};
  EXPECT_EQ(merged(column_major), column_major);
  EXPECT_THAT(merged({column_major[1], column_major[0]}), ElementsAre(Term{128, 1}));
}

TEST(Fusion, ANestIsReorderedTwice) {
  const std::string graph =
      "{inputs: {x: {shape: [2, 4, 8], dtype: fp32}}, ops: [{name: a, op: neg, inputs: [x]},"
      " {name: t, op: transpose, inputs: [a], dims: [1, 2, 0]}, {name: c, op: copy, inputs: [t]},"
      " {name: z, op: sum, inputs: [c], dims: [0]}]}";
  EXPECT_THAT(counts(graph, "basic"), FieldsAre(3, 5 * 256 + 64, 0));
  EXPECT_THAT(counts(graph, "reorder"), FieldsAre(1, 256 + 64, 2));
}

TEST(Fusion, AGroupMovesAsOneAndReductionsDoNot) {
  EXPECT_THAT(counts(on_matrices("{name: a, op: neg, inputs: [x]}, {name: b, op: relu, inputs: [a]},"
                                 "{name: z, op: sum, inputs: [b], dims: [0]}"),
                     "reorder"),
              FieldsAre(1, 512 + 64, 1));
  const std::string both_ways =
      on_matrices("{name: a, op: sum, inputs: [w], dims: [0]}, {name: b, op: sum, inputs: [w], dims: [1]}");
  EXPECT_THAT(counts(both_ways, "reorder"), FieldsAre(2, 2 * (1024 + 64), 0));
}

TEST(Fusion, AGroupWithAReshapeIsCutToOneShapeAndReordered) {
  EXPECT_THAT(counts(on_matrices("{name: a, op: sin, inputs: [x]}, {name: v, op: reshape, inputs: [a], shape: [4, 32]},"
                                 "{name: b, op: neg, inputs: [v]}, {name: z, op: sum, inputs: [b], dims: [0]}"),
                     "reorder"),
              FieldsAre(1, 512 + 128, 1));
  EXPECT_EQ(common_loops({8, 16}, {4, 32}), (Shape{4, 2, 16}));
  EXPECT_EQ(common_loops({6, 4}, {4, 6}), std::nullopt);
}

TEST(Fusion, ScalingByAGlobalMaximumTakesASecondPass) {
  EXPECT_THAT(fused("{inputs: {x: {shape: [512, 512]}}, ops: [{name: m, op: max, inputs: [x]},"
                    "{name: y, op: mul, inputs: [x, m]}]}",
                    "reorder"),
              is_refused_for(Obstacle::too_large));
}

TEST(Fusion, EqualSlicesAndRanksMatchHoweverTheyAreWritten) {
  const auto placed = placed_on(fused(
      on_matrices("{name: s, op: split, inputs: [x], sizes: [8, 8]}, {name: t, op: split, inputs: [x], sizes: [8, 8]},"
                  "{name: a, op: neg, inputs: [s.0]}, {name: b, op: neg, inputs: [t.0], ranks: [1, 0]},"
                  "{name: a+b, op: neg, inputs: [t.1]}"),
      "basic"));
  EXPECT_EQ(placed.at("a+b+").cost.work.traffic().count, 3 * 256);
  EXPECT_EQ(placed.at("a+b").cost.work.traffic().count, 2 * 256);
}

TEST(Fusion, AModulusTravelsWithItsLoop) {
  LoopNest nest{.loops = {96, 20}, .accesses = {{.terms = {{96, 20, 32}, {20, 1}}}}};
  nest.permute({1, 0});
  EXPECT_THAT(nest.accesses[0].terms, ElementsAre(Term{20, 1}, Term{96, 20, 32}));

  // r repeats 32 rows three times; 2,560 bytes are stored, and a result takes 7,680.
  const std::string graph =
      "{inputs: {x: {shape: [3, 32, 20], strides: [0, 20, 1], dtype: fp32}}, ops: ["
      "{name: r, op: reshape, inputs: [x], shape: [96, 20]}, {name: a, op: neg, inputs: [r]},"
      "{name: s, op: sum, inputs: [r], dims: [0]}]}";
  EXPECT_THAT(counts(graph, "basic"), FieldsAre(2, 2 * 2560 + 7680 + 80, 0));
  EXPECT_THAT(counts(graph, "reorder"), FieldsAre(1, 2560 + 7680 + 80, 1));
}

TEST(Fusion, ReshapedViewsMatchUnlessTheyBroadcast) {
  EXPECT_THAT(counts(on_matrices("{name: a, op: sin, inputs: [x]}, {name: v, op: reshape, inputs: [x], shape: [128]},"
                                 "{name: b, op: copy, inputs: [v]}"),
                     "basic"),
              FieldsAre(1, 3 * 512, 0));
  EXPECT_EQ(fused("{inputs: {x: {shape: [4, 2, 8]}, y: {shape: [2, 4, 8]}, c: {shape: [8]}}, ops: ["
                  "{name: a, op: add, inputs: [x, c]}, {name: b, op: add, inputs: [y, c]}]}",
                  "reorder")
                .totals.kernels,
            2);
}

TEST(Fusion, ASoftmaxInPiecesIsOneKernel) {
  EXPECT_THAT(counts(on_matrices("{name: m, op: max, inputs: [x], dims: [1]},"
                                 "{name: m1, op: reshape, inputs: [m], shape: [8, 1]},"
                                 "{name: d, op: sub, inputs: [x, m1]}, {name: s, op: sum, inputs: [d], dims: [1]},"
                                 "{name: s1, op: reshape, inputs: [s], shape: [8, 1]},"
                                 "{name: p, op: mul, inputs: [d, s1]}"),
                     "basic"),
              FieldsAre(1, 2 * 512, 0));
}

TEST(Fusion, EachRefusalHasItsReason) {
  const auto with = [](const std::string& ops) {
    return fused(on_matrices("{name: a, op: neg, inputs: [x]}, " + ops), "reorder", {"cluster.devices=2"});
  };
  EXPECT_THAT(with("{name: b, op: matmul, inputs: [a, w]}"), is_refused_for(Obstacle::whole));
  EXPECT_THAT(with("{name: b, op: neg, inputs: [a], time: 1 us}"), is_refused_for(Obstacle::timed_apart));
  EXPECT_THAT(with("{name: b, op: neg, inputs: [a], ranks: [1]}"), is_refused_for(Obstacle::ranks));
  EXPECT_THAT(with("{name: b, op: neg, inputs: [x], after: [a]}"), is_refused_for(Obstacle::order));
  EXPECT_THAT(with("{name: h, op: split, inputs: [a], sizes: [8, 8]}, {name: b, op: neg, inputs: [h.0]}"),
              is_refused_for(Obstacle::sizes));
  EXPECT_THAT(with("{name: m, op: matmul, inputs: [a, w]}, {name: b, op: add, inputs: [a, m]}"),
              is_refused_for(Obstacle::cycle));
  EXPECT_THAT(fused("{inputs: {x: {shape: [8]}, y: {shape: [8]}, s: {shape: [1]}}, ops: ["
                    "{name: a, op: mul, inputs: [x, s]}, {name: b, op: mul, inputs: [y, s]}]}",
                    "reorder"),
              is_refused_for(Obstacle::nothing_shared));
}

TEST(Fusion, ASharedInputDoesNotExcuseATransposedDependency) {
  EXPECT_EQ(fused(on_matrices("{name: a, op: neg, inputs: [w]}, {name: t, op: transpose, inputs: [a]},"
                              "{name: b, op: add, inputs: [a, t]}"),
                  "reorder")
                .totals.kernels,
            2);
}

TEST(Fusion, AnOverrideKeepsItsOperator) {
  const Result result = fused(on_matrices("{name: a, op: neg, inputs: [x]}, {name: b, op: relu, inputs: [a]}"), "basic",
                              {"timing.operators.relu={time: 7 us}"});
  EXPECT_EQ(in_us(placed_on(result).at("b").cost.duration), 7);
}

TEST(Fusion, TheBackwardOfTwoEmbeddingsWaitsForItsTablesToBeCleared) {
  const std::string graph =
      "{inputs: {g: {shape: [2, 4, 16], dtype: fp32}, x: {shape: [2, 4, 16], dtype: fp32},"
      " words: {shape: [2, 4], dtype: int32}, places: {shape: [2, 4], dtype: int32},"
      " word_table: {shape: [100, 16], dtype: fp32}, place_table: {shape: [50, 16], dtype: fp32}}, ops: ["
      "{name: clear, op: comm, time: 1 ms},"
      "{name: scaled, op: mul, inputs: [g, x]}, {name: dx, op: layer_norm, inputs: [scaled]},"
      "{name: dwords, op: scatter_add, inputs: [words, dx, word_table], in_place: word_table, after: [clear]},"
      "{name: dplaces, op: scatter_add, inputs: [places, dx, place_table], in_place: place_table},"
      "{name: step, op: comm, inputs: [place_table], time: 1 ms}]}";
  const Result result = run_graph(graph, {"fusion=reorder", "schedule.streams.comm=2"});
  const auto placed = placed_on(result);
  const Placed& kernel = placed.at("scaled+dx+dwords+dplaces");
  EXPECT_GE(kernel.start_us, 1000);
  EXPECT_GE(placed.at("step").start_us, kernel.end_us);
  EXPECT_EQ(kernel.cost.work.traffic().count, 2 * 512 + 2 * 32 + 2 * 2 * 512);  // g, x, the indices, rows updated
}

TEST(Fusion, OrderWithoutDataOutlastsAReorder) {
  const auto placed =
      placed_on(run_graph(on_matrices("{name: a, op: neg, inputs: [x]}, {name: gate, op: comm, time: 1 ms},"
                                      "{name: z, op: sum, inputs: [a], dims: [0], after: [gate]},"
                                      "{name: late, op: comm, time: 1 ms, after: [a]}"),
                          {"fusion=reorder", "graph.outputs=[z]", "schedule.streams.comm=2"}));
  EXPECT_GE(placed.at("a+z").start_us, 1000);
  EXPECT_GE(placed.at("late").start_us, placed.at("a+z").end_us);
}

// Every tensor is 8 x 8, and a row's sum is viewed as a column or a row.
std::string random_graph(std::mt19937& random) {
  Words tensors{"x", "y"};
  std::string ops;
  for (int index = 0; index < 14; ++index) {
    const auto any = [&] { return tensors[random() % tensors.size()]; };
    const std::string name = fmt::format("t{}", index);
    const std::string a = any();
    const std::string b = any();
    const std::string after = index > 0 && random() % 6 == 0 ? fmt::format(", after: [t{}]", random() % index) : "";
    const auto axis = random() % 2;
    const std::array<std::string, 8> choices{fmt::format("op: sin, inputs: [{}]", a),
                                             fmt::format("op: add, inputs: [{}, {}]", a, b),
                                             fmt::format("op: mul, inputs: [{}, {}], in_place: {}", a, b, a),
                                             fmt::format("op: transpose, inputs: [{}]", a),
                                             fmt::format("op: copy, inputs: [{}]", a),
                                             fmt::format("op: softmax, inputs: [{}]", a),
                                             fmt::format("op: matmul, inputs: [{}, {}]", a, b),
                                             fmt::format("op: sub, inputs: [{}, v{}]", b, index)};
    const std::size_t choice = random() % choices.size();
    if (choice + 1 == choices.size())
      ops += fmt::format(
          "{{name: s{0}, op: sum, inputs: [{1}], dims: [{2}]}},"
          "{{name: v{0}, op: reshape, inputs: [s{0}], shape: [{3}]}},",
          index, a, axis, axis == 0 ? "1, 8" : "8, 1");
    ops += fmt::format("{{name: {}, {}{}}},", name, choices.at(choice), after);
    tensors.push_back(name);
  }
  return "{inputs: {x: {shape: [8, 8]}, y: {shape: [8, 8], strides: [1, 8]}}, ops: [" + ops + "]}";
}

// When each written operator's kernel runs.
std::map<std::string, Placed> by_written_name(const Result& result) {
  std::map<std::string, Placed> placed = placed_on(result);
  for (const Operator* op : result.outcome.job.graph->operators())
    for (const std::string& member : op->fused ? op->fused->members : Words{}) placed[member] = placed.at(op->name);
  return placed;
}

TEST(Fusion, NeverAddsWorkOrLosesADependency) {
  std::mt19937 random(8);
  std::int64_t reorders = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const std::string graph = random_graph(random);
    SCOPED_TRACE(graph);
    const Result plain = fused(graph, "none");
    const TaskGraph& written = *plain.outcome.job.graph;
    Totals before = plain.totals;
    for (const std::string mode : {"basic", "reorder"}) {
      const Result result = run_graph(graph, {"fusion=" + mode, "schedule.policy=asap"});
      ASSERT_LE(result.totals.kernels, before.kernels);
      ASSERT_LE(result.totals.hbm_bytes, before.hbm_bytes);
      ASSERT_EQ(result.totals.flops, before.flops);
      ASSERT_EQ(result.totals.hbm_bytes + result.totals.bytes_saved, plain.totals.hbm_bytes);
      const auto placed = by_written_name(result);
      const auto is_kernel = [&](TaskId task) { return written.op(task).about().family != Family::view; };
      for (TaskId task = 0; task < written.size(); ++task) {
        for (const TaskId earlier : written.predecessors(task)) {
          if (!is_kernel(task) || !is_kernel(earlier)) continue;
          const Placed& first = placed.at(written.name(earlier));
          const Placed& second = placed.at(written.name(task));
          ASSERT_TRUE(first.end_us <= second.start_us ||
                      (first.stream == second.stream && first.start_us == second.start_us));
        }
      }
      before = result.totals;
    }
    reorders += before.loop_reorders;
  }
  EXPECT_GT(reorders, 20);
}

TEST(Fusion, AModelFusesAsItsSoftwareDoes) {
  const Settings layer{"workload.scope=layer", "precision=fp8"};
  const Result compiled = simulate(qwen_scenario(layer), {});
  const auto placed = placed_on(compiled);
  for (const char* name :
       {"q_norm+k_norm+rope+cache_write", "mlp_add+mlp_norm+mlp_quantise", "activation+gate_mul+down_quantise"})
    EXPECT_THAT(placed, Contains(::testing::Key(::testing::EndsWith(name))));
  Settings eager = layer;
  eager.emplace_back("fusion=none");
  const Result plain = simulate(qwen_scenario(eager), {});
  EXPECT_EQ(plain.totals.kernels, compiled.totals.kernels + compiled.totals.kernels_saved);
  EXPECT_DOUBLE_EQ(plain.totals.flops, compiled.totals.flops);
  EXPECT_GT(plain.makespan(), compiled.makespan());
}

}  // namespace
}  // namespace streamsim::testing
