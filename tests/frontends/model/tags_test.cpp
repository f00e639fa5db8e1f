#include "graph/tags.h"

#include <gmock/gmock.h>

#include <set>

#include "frontends/model/spec/model_step.h"
#include "frontends/model/training/training.h"
#include "frontends/model/transformer.h"
#include "graph/passes/fusion.h"
#include "graph/passes/overlap.h"
#include "graph/passes/packing.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

using ::testing::ElementsAre;

Workload built_workload(const Settings& settings) {
  const Scenario scenario = qwen_scenario(settings);
  const auto& step = model_step(scenario);
  return step.workload.phase == Phase::train ? training_workload(step, scenario.cluster, {}, {})
                                             : transformer_workload(step, scenario.cluster, {});
}

std::set<std::string> names_with(Tag tag, const Workload& workload) {
  std::set<std::string> names;
  for (const Graph& block : workload.blocks)
    for (const Operator& op : block.operators)
      if (op.tags.has(tag)) names.insert(op.name);
  return names;
}

TEST(Tags, MarkAttentionAndSamplingButNotTheProjections) {
  const Workload workload = built_workload({});
  EXPECT_THAT(names_with(Tag::attention, workload), ElementsAre("attention"));
  EXPECT_THAT(names_with(Tag::sampling, workload), ElementsAre("lm_head", "logits_gather"));
}

TEST(Tags, SurviveChunkingAndFusedCollectives) {
  Workload chunked = built_workload({});
  for (Graph& block : chunked.blocks)
    for (Operator& op : block.operators)
      if (op.name == "down") op.tags.add(Tag::indexer);
  Workload fused = chunked;
  ASSERT_TRUE(cut_into_chunks(chunked, 2));
  ASSERT_TRUE(fuse_collectives(fused));
  EXPECT_THAT(names_with(Tag::indexer, chunked), ElementsAre("down.c0", "down.c1"));
  EXPECT_THAT(names_with(Tag::indexer, fused), ElementsAre("down+mlp_reduce"));
}

TEST(Tags, SurviveFusionAndPacking) {
  Workload workload{.blocks = {Graph{}}, .calls = {Call{}}};
  workload.placements.emplace_back(Placement::Mode::apart, std::vector<Ranks>{{0}}, std::vector<Tier>{});
  Graph& graph = workload.blocks.front();
  const TensorId input = graph.declare("x", TensorType::dense({64, 64}, DType::bf16), Storage::input);
  const Tensors first = graph.add({.name = "a", .kind = OpKind::neg, .inputs = {input}, .tags = Tag::attention});
  const Tensors second = graph.add({.name = "b", .kind = OpKind::relu, .inputs = first});
  graph.outputs =
      graph.add({.name = "r", .kind = OpKind::all_reduce, .inputs = {second.front(), input}, .tags = Tag::sampling});

  fuse_kernels(workload, Fusion::reorder, [](const Operator&) { return false; });
  pack_collectives(workload);
  EXPECT_THAT(names_with(Tag::attention, workload), ElementsAre("a+b"));
  EXPECT_THAT(names_with(Tag::sampling, workload), ElementsAre("r", "r.pack", "r.unpack"));
  EXPECT_THAT(names_with(Tag::staging, workload), ElementsAre("r.pack", "r.unpack"));
}

TEST(Tags, SurviveTheBackwardPass) {
  const Workload workload = built_workload({"workload.phase=train", "workload.recompute=selective", "precision=fp8"});
  EXPECT_THAT(names_with(Tag::attention, workload), ElementsAre("attention", "attention_again", "attention_grad"));
}

}  // namespace
}  // namespace streamsim::testing
