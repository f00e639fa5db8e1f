#include "frontends/graph/graph_frontend.h"
#include "scenario/loading.h"

namespace streamsim::loading {
namespace {

using ::testing::ElementsAre;

const std::string mlp = R"(cluster: {device: h100-sxm}
graph:
  vars: {T: 4096, N: 3}
  inputs:
    x: {shape: [$T, 64]}
    w: {shape: [64, 64], strides: [1, 64], dtype: fp8, weight: true}
  ops:
    - {name: $y, op: matmul, inputs: [x, w], time: $N us}
    - {name: z, op: relu, inputs: $y, in_place: $y, after: [x], stream: side}
  outputs: z
  repeat: {count: $N, carry: {x: z}}
)";

std::string with_op(const std::string& keys) {
  return "cluster: {device: l40s}\ngraph: {ops: [{name: a, " + keys + "}]}";
}

GraphSpec graph_of(const std::string& text, const Words& settings = {}) {
  return dynamic_cast<const GraphFrontend&>(*load(text, settings).frontend).spec();
}

Attributes attributes_of(const std::string& keys) { return graph_of(with_op(keys)).ops.at(0).attributes; }

TEST(GraphSection, FillsVarsAndLeavesNamesAlone) {
  const GraphSpec graph = graph_of(mlp, {"graph.vars.T=8", "graph.ops.1.stream=other"});
  EXPECT_THAT(graph.inputs.at(0).type.shape, ElementsAre(8, 64));
  EXPECT_THAT(graph.inputs.at(0).type.strides, ElementsAre(64, 1));
  EXPECT_THAT(graph.inputs.at(1).type.strides, ElementsAre(1, 64));
  EXPECT_EQ(graph.inputs.at(1).type.dtype, DType::fp8);
  EXPECT_TRUE(graph.inputs.at(1).weight);
  EXPECT_EQ(graph.ops.at(0).time, microseconds(3));
  EXPECT_THAT(graph.ops.at(1).inputs, ElementsAre("$y"));
  EXPECT_THAT(graph.ops.at(1).after, ElementsAre("x"));
  EXPECT_EQ(graph.ops.at(1).in_place, "$y");
  EXPECT_EQ(graph.ops.at(1).stream, "other");
  EXPECT_THAT(graph.outputs, ElementsAre("z"));
  EXPECT_EQ(graph.repeats, 3);
  EXPECT_THAT(graph.carry, ElementsAre(::testing::Pair("x", "z")));
}

TEST(GraphSection, RefusesBadVarsAndInputs) {
  EXPECT_THAT(refusal(changed("$T", "$TT", mlp)), says(":5:17:", "'TT'", "did you mean 'T'"));
  EXPECT_THAT(refusal(mlp, {"graph.vars.t=8"}), says("nothing uses", "did you mean 'T'"));
  EXPECT_THAT(refusal(mlp, {"graph.vars.T=0"}), says(":5:17:", "'shape'"));
  EXPECT_THAT(refusal(mlp, {"graph.inputs.w.strides=[1]"}), says("one for each axis"));
  EXPECT_THAT(refusal(mlp, {"graph.inputs.x.shape=[2e9, 2e9, 2e9]"}), says("too many elements"));
  EXPECT_THAT(refusal(mlp, {"graph.repeat.count=2e9"}), says("limit"));
  EXPECT_THAT(refusal(mlp, {"graph.ops=[]"}), says("at least one operator"));
}

TEST(GraphSection, SizeKeysBecomeSizes) {
  const auto matmul = std::get<Matmul>(attributes_of("op: matmul, m: 2, n: 3, k: 4, dtype: fp8").sizes);
  EXPECT_THAT((Shape{matmul.m, matmul.n, matmul.k}), ElementsAre(2, 3, 4));
  EXPECT_EQ(matmul.input_dtype, DType::bf16);
  EXPECT_EQ(matmul.weight_dtype, DType::fp8);

  const auto attention = std::get<Attention>(attributes_of("op: attention, q_len: 8, heads: 4, head_dim: 16").sizes);
  EXPECT_EQ(attention.sequences.at(0).count, 1);
  EXPECT_EQ(attention.sequences.at(0).kv_len, 8);
  EXPECT_EQ(attention.kv_heads, 4);
  EXPECT_TRUE(attention.with_rope_and_cache_write);

  const auto work = std::get<Work>(
      attributes_of("op: custom, read_bytes: 1 KiB, mma_ops: 6e6, vector_ops: {fp32: 5}, dtype: fp16").sizes);
  EXPECT_EQ(work.read.count, 1024);
  EXPECT_EQ(work.mma_ops[DType::fp16], 6e6);
  EXPECT_EQ(work.vector_ops[DType::fp32], 5);
  EXPECT_EQ(std::get<Transfer>(attributes_of("op: all_reduce, bytes: 1e9").sizes).bytes.count, 1'000'000'000);
}

TEST(GraphSection, OtherKeysBecomeAttributes) {
  EXPECT_TRUE(std::holds_alternative<std::monostate>(attributes_of("op: custom").sizes));
  EXPECT_THAT(attributes_of("op: sum, dims: -1").axes, ElementsAre(-1));
  EXPECT_THAT(attributes_of("op: reshape, shape: [-1, 4]").axes, ElementsAre(-1, 4));
  EXPECT_TRUE(attributes_of("op: add, value: 0.5").has_scalar);
  EXPECT_EQ(attributes_of("op: cast, dtype: fp32").dtype, DType::fp32);
  const Attributes attention = attributes_of("op: attention, causal: false, window: 7");
  EXPECT_TRUE(std::holds_alternative<std::monostate>(attention.sizes));
  EXPECT_FALSE(attention.causal);
  EXPECT_EQ(attention.window, 7);
}

TEST(GraphSection, RanksAndGroupsSizeTheCluster) {
  EXPECT_EQ(load(with_op("op: neg")).cluster.devices, 1);
  EXPECT_EQ(load(with_op("op: send, ranks: [9, 2]")).cluster.devices, 10);
  EXPECT_THAT(graph_of(with_op("op: send, ranks: [9, 2]")).ops.at(0).ranks, ElementsAre(9, 2));
  const std::string grouped = with_op("op: all_reduce, group: {size: 2, stride: 4}");
  EXPECT_EQ(load(grouped).cluster.devices, 8);
  EXPECT_THAT(refusal(grouped, {"cluster.devices=12"}), says("'group'", "12 ranks"));
  EXPECT_THAT(refusal(with_op("op: neg, ranks: [4]"), {"cluster.devices=4"}), says("'ranks'", "from 0 to 3"));
}

TEST(GraphSection, RefusesBadOperators) {
  EXPECT_THAT(refusal(with_op("op: all_reduse")), says("'all_reduse'", "did you mean 'all_reduce'"));
  EXPECT_THAT(refusal(with_op("op: recv")), says("cannot be written"));
  EXPECT_THAT(refusal(with_op("op: compute")), says("needs a 'time'"));
  EXPECT_THAT(refusal(with_op("op: compute, time: 5")), says("unit"));
  EXPECT_THAT(refusal(with_op("op: matmul, m: 2, n: 3")), says("'k' is missing"));
  EXPECT_THAT(refusal(with_op("op: attention, q_len: 8, kv_len: 4, heads: 1")), says("causal"));
  EXPECT_THAT(refusal(with_op("op: send, ranks: [0]")), says("[from, to]"));
  EXPECT_THAT(refusal(with_op("op: neg, ranks: [1, 0, 1]")), says("rank 1 twice"));
  EXPECT_THAT(refusal(with_op("op: neg, group: {size: 2}")), says("unknown key 'group'"));
}

}  // namespace
}  // namespace streamsim::loading
