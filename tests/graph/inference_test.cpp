#include <gmock/gmock.h>

#include "graph/graph.h"

namespace streamsim {
namespace {

class Inference : public ::testing::Test {
 protected:
  TensorId input(Shape shape, DType dtype = DType::bf16) {
    return graph.declare("x", TensorType::dense(std::move(shape), dtype), Storage::input);
  }
  TensorId apply(OpKind kind, std::vector<TensorId> inputs, Attributes attributes = {}) {
    return graph.add({.kind = kind, .inputs = std::move(inputs)}, std::move(attributes)).back();
  }
  const Sizes& last_sizes() const { return graph.operators.back().sizes; }

  Graph graph;
};

TEST_F(Inference, AMatmulFoldsLeadingAxesIntoRows) {
  EXPECT_EQ(graph.type(apply(OpKind::matmul, {input({2, 3, 4}), input({4, 5})})).shape, (Shape{2, 3, 5}));
  EXPECT_EQ(std::get<Matmul>(last_sizes()).m, 6);
  apply(OpKind::matmul, {input({2, 3, 4}), input({2, 4, 5})});
  EXPECT_EQ(std::get<Matmul>(last_sizes()).batch, 2);
  EXPECT_THROW(apply(OpKind::matmul, {input({3, 4}), input({5, 4})}), ShapeError);
}

TEST_F(Inference, PointwiseBroadcastsAndReadsEachTensorOnce) {
  const TensorId x = input({4, 8});
  EXPECT_EQ(graph.type(apply(OpKind::add, {input({8}), x})).shape, (Shape{4, 8}));
  EXPECT_EQ(std::get<Work>(last_sizes()).read.count, 80);
  apply(OpKind::mul, {x, x});
  EXPECT_EQ(std::get<Work>(last_sizes()).read.count, 64);
  EXPECT_THROW(apply(OpKind::add, {x, input({3})}), ShapeError);
}

TEST_F(Inference, PointwiseKeepsTheLayoutAndCopyDoesNot) {
  const TensorId turned = apply(OpKind::transpose, {input({4, 8})}, {.axes = {1, 0}});
  EXPECT_EQ(graph.type(apply(OpKind::neg, {turned})).strides, (Shape{1, 8}));
  EXPECT_EQ(graph.type(apply(OpKind::copy, {turned})).strides, (Shape{4, 1}));
}

TEST_F(Inference, ViewsShareTheBuffer) {
  const TensorId x = input({4, 12});
  const TensorId slice = apply(OpKind::split, {x}, {.axes = {4, 8}});
  EXPECT_EQ(graph.tensors[slice].buffer, graph.tensors[x].buffer);
  EXPECT_EQ(graph.type(apply(OpKind::reshape, {slice}, {.axes = {4, 2, -1}})).strides, (Shape{12, 4, 1}));
  EXPECT_THROW(apply(OpKind::reshape, {slice}, {.axes = {32}}), ShapeError);
}

TEST_F(Inference, InPlaceIsForTheMatchingOutputAndMustFit) {
  const std::vector inputs{input({64}), input({8})};
  const auto outputs = graph.add({.kind = OpKind::all_reduce, .inputs = inputs, .in_place = 1});
  EXPECT_EQ(graph.tensors[outputs[1]].buffer, graph.tensors[inputs[1]].buffer);
  EXPECT_THROW(graph.add({.kind = OpKind::cast, .inputs = {inputs[0]}, .in_place = 0}, {.dtype = DType::fp32}),
               ShapeError);
}

TEST_F(Inference, ReductionsDropTheirAxes) {
  EXPECT_EQ(graph.type(apply(OpKind::sum, {input({2, 3, 4})}, {.axes = {0, -1}})).shape, Shape{3});
  EXPECT_EQ(graph.type(apply(OpKind::max, {input({2, 3})})).shape, Shape{1});
}

TEST_F(Inference, CollectivesCountBytesAsNcclTestsDo) {
  EXPECT_EQ(graph.type(apply(OpKind::all_gather, {input({2, 8})}, {.group_size = 4})).shape, (Shape{8, 8}));
  EXPECT_EQ(std::get<Transfer>(last_sizes()).bytes.count, 128);
  EXPECT_EQ(graph.type(apply(OpKind::reduce_scatter, {input({8, 8})}, {.group_size = 4})).shape, (Shape{2, 8}));
  EXPECT_EQ(std::get<Transfer>(last_sizes()).bytes.count, 128);
}

TEST_F(Inference, AnEmbeddingReadsOnlyItsRows) {
  apply(OpKind::embedding, {input({10}, DType::int32), input({50'000, 64})});
  EXPECT_EQ(std::get<Work>(last_sizes()).read.count, 40 + 1280);
}

}  // namespace
}  // namespace streamsim
