#include <gmock/gmock.h>

#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

// 200 us of arithmetic, then 100 us to reduce 10 MB over two ranks.
const std::string product =
    "{inputs: {x: {shape: [5000, 20000]}, w: {shape: [20000, 1000]}},"
    " ops: [{name: part, op: matmul, inputs: [x, w]}, {name: y, op: all_reduce, inputs: [part]}]}";

Result rewritten(const std::string& rewrites, const std::string& graph = product) {
  return run_graph(graph, {"cluster.devices=2", "schedule.rewrites=" + rewrites});
}

TEST(Chunks, HideAllButTheLastPieceOfTheCollective) {
  const Result result = rewritten("{chunks: 4}");
  EXPECT_EQ(in_us(result.serial_makespan), 300);
  EXPECT_EQ(in_us(result.makespan()), 225);
  EXPECT_EQ(result.memory.activations, rewritten("{}").memory.activations);
}

TEST(Chunks, AreCostedAtTheirOwnShape) {
  // Each of 50 reads all 40 MB of the weight, with 4 MB of rows, and writes 0.2 MB.
  EXPECT_EQ(in_us(placed_on(rewritten("{chunks: 50}")).at("part.c7").cost.duration), 22.1);
}

TEST(Chunks, FollowAGatherToo) {
  const auto placed = placed_on(
      rewritten("{chunks: 2}",
                "{inputs: {x: {shape: [500, 1000]}, w: {shape: [1000, 50000]}},"
                " ops: [{name: all, op: all_gather, inputs: [x]}, {name: y, op: matmul, inputs: [all, w]}]}"));
  EXPECT_EQ(placed.at("y.c0").start_us, 5);
}

TEST(Rewrites, LeaveAResultThatOthersRead) {
  EXPECT_THAT(refusal(graph_scenario(
                  product, {"cluster.devices=2", "graph.outputs=[part, y]", "schedule.rewrites={chunks: 2}"})),
              ::testing::HasSubstr("do not apply"));
}

TEST(FusedCollectives, ShowOneWaveOfTheShorterSide) {
  // 16 times the rows: 2,441 tiles are more than 16 waves on 100 SMs.
  const Result result = run_graph(product, {"cluster.devices=2", "graph.inputs.x.shape=[80000, 20000]",
                                            "schedule.rewrites={fused_collectives: true}"});
  EXPECT_EQ(in_us(placed_on(result).at("part+y").cost.duration), 3200 + 100);
}

TEST(FusedCollectives, HoldTheCommResourceWithoutAnEvent) {
  for (const std::string policy : {"roles", "heft", "asap", "search"}) {
    const Result result =
        run_timed("h:20=matmul_all_reduce; b=all_reduce", {"cluster.devices=2", "schedule.policy=" + policy});
    EXPECT_EQ(in_us(result.makespan()), 30) << policy;
    EXPECT_EQ(result.syncs.waits, 0) << policy;
  }
  EXPECT_EQ(in_us(run_timed("a; h:20=matmul_all_reduce; b=all_reduce; m a h; c m b", {"cluster.devices=2"}).makespan()),
            50);
}

TEST(Packing, PutsACollectiveBetweenTwoCopies) {
  const auto placed =
      placed_on(run_graph("{inputs: {a: {shape: [200000]}, b: {shape: [300000]}},"
                          " ops: [{name: r, op: all_reduce, inputs: [a, b]}, {name: z, op: neg, inputs: [r.1]}]}",
                          {"cluster.devices=2", "schedule.policy=roles", "schedule.pack_collectives=true"}));
  EXPECT_EQ(placed.at("r.pack").stream, "pack0");
  EXPECT_EQ(placed.at("r").start_us, 1);
  EXPECT_EQ(placed.at("r.unpack").stream, "unpack0");
  EXPECT_EQ(placed.at("z").start_us, 12);
}

}  // namespace
}  // namespace streamsim::testing
