#include <gmock/gmock.h>

#include "core/error.h"
#include "frontends/dataflow/dataflow_builder.h"
#include "frontends/dataflow/dataflow_fingerprint.h"
#include "frontends/dataflow/dataflow_tasks.h"

namespace streamsim {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const TaskCost five_us{microseconds(5)};
const Stage attend{.range = "kv", .output = "Partial", .per_task = five_us};
const Stage up{.name = "up", .range = "kv", .split = 128, .output = "Shard", .per_task = five_us};
const Stage gather{.output = "Whole", .shards = 2};
const Stage down{.name = "down", .range = "kv", .split = 128, .output = "Other", .per_task = five_us};

DataflowBuilder start() {
  DataflowBuilder builder;
  builder.axis("seq", 2).range("kv", {512, 128}).lanes(8).field("Shard", "value", {2, 4}, DType::fp16);
  for (const char* type : {"Partial", "Other", "Whole"}) builder.field(type, "value", {2, 8}, DType::fp16);
  return builder;
}

template <class Member, class Value>
Stage with(Stage stage, Member Stage::* member, const Value& value) {
  stage.*member = value;
  return stage;
}

void expect_refusal(const DataflowBuilder& builder, const std::string& key, const std::string& words) {
  try {
    builder.build();
    ADD_FAILURE() << "accepted, in place of: " << words;
  } catch (const ScenarioError& error) {
    EXPECT_EQ(error.key(), "dataflow." + key) << error.what();
    EXPECT_THAT(error.what(), HasSubstr(words));
  }
}

TEST(DataflowRules, RefuseAWrongOrder) {
  expect_refusal(start(), "stages", "1 to 64");
  expect_refusal(start().reduce().finalize(), "stages.0.kind", "where a partial is needed");
  expect_refusal(start().partial(attend).finalize(), "stages.1.kind", "where a reduce is needed");
  expect_refusal(start().partial(attend).reduce(), "stages.1", "a finalize must follow");
  expect_refusal(start().partial(attend).partial(attend).reduce().finalize(), "stages.1.kind", "each once");
  expect_refusal(start().partial(attend).reduce().reduce().finalize(), "stages.2.kind", "each once");
  expect_refusal(start().partial(attend).reduce().finalize().reduce(), "stages.3.kind", "a finalize ends");
  expect_refusal(start().map(up).reduce().finalize(), "stages.0.kind", "this map stands");
  expect_refusal(start().reshard(gather).map(down), "stages.0.kind", "starts with a partial or a map");
  expect_refusal(start().map(up).reshard(gather), "stages.1.kind", "ends in a map or a finalize");
  expect_refusal(start().map(up).reshard(gather).reshard(gather).map(down), "stages.2.from", "must follow a map");
  expect_refusal(start().map(with(up, &Stage::from, "down")).map(down), "stages.0.from", "no earlier stage");
  expect_refusal(start().map(up).map(up), "stages.1.name", "two stages are named 'up'");
}

TEST(DataflowRules, RefuseAWrongType) {
  expect_refusal(start().partial(attend).reduce({.input = "Other"}).finalize(), "stages.1.input",
                 "takes 'Other', but 'partial' gives 'Partial'");
  expect_refusal(start().partial(attend).reduce().finalize({.input = "Other"}), "stages.2.input", "gives 'Partial'");
  expect_refusal(start().partial(attend).reduce({.output = "Other"}).finalize(), "stages.1.output", "cannot give");
  expect_refusal(start().map(with(up, &Stage::output, "Shards")), "stages.0.output", "did you mean 'Shard'");
  expect_refusal(start().map(with(up, &Stage::output, "")), "stages.0.output", "needs an 'output'");
  expect_refusal(start().map(up).reshard(with(gather, &Stage::shards, 3)).map(down), "stages.1.shards",
                 "16 bytes each, but the whole, 'Whole', is 32");
  expect_refusal(start().map(up).reshard(with(gather, &Stage::shards, 0)).map(down), "stages.1.shards", "1 or more");
}

TEST(DataflowRules, RefuseAWrongRankArityOrKey) {
  expect_refusal(DataflowBuilder().map(up), "tasks", "at least one axis");
  expect_refusal(start().axis("head", 60'000).map(up), "tasks", "limit of 100,000 tasks");
  expect_refusal(start().field("Shard", "value", {}, DType::fp16).map(up), "types.Shard.value.shape", "1 to 16 sizes");
  expect_refusal(start().range("kv", {1, 2, 3}).map(up), "ranges.kv", "each of the 2 indices");
  expect_refusal(start().range("kv", {0, 0}).map(up), "ranges.kv", "no items");
  expect_refusal(start().map(with(up, &Stage::task_args, std::vector<std::string>{"a", "b"})), "stages.0.task_args",
                 "has 2 names");
  expect_refusal(start().map(with(up, &Stage::range, "kw")), "stages.0.range", "not in 'ranges'");
  expect_refusal(start().map(with(up, &Stage::shape, ReduceShape::tree)), "stages.0.shape", "is for a reduce");
  expect_refusal(start().map(with(up, &Stage::per_task, std::nullopt)), "stages.0.per_task", "needs a cost");
}

TEST(DataflowRules, NameStagesByKind) {
  const Stage unnamed = with(up, &Stage::name, "");
  std::vector<std::string> names;
  for (const Stage& stage : start().map(unnamed).reshard(gather).map(unnamed).build().stages)
    names.push_back(stage.name);
  EXPECT_THAT(names, ElementsAre("map0", "reshard", "map1"));
}

TEST(DataflowFingerprint, IgnoresDefaultsAndSeesAllElse) {
  const Device device{.sms = 8};
  DataflowSpec terse = start().map(up).build();
  terse.stages = {up, with(gather, &Stage::kind, StageKind::reshard), down};
  terse.lanes.reset();
  const auto spelled = [](const Stage& last) {
    return start()
        .range("unused", {1})
        .map(with(up, &Stage::placement, LanePlacement::round_robin))
        .reshard({.name = "reshard", .from = "up", .input = "Shard", .output = "Whole", .shards = 2, .via = Via::hbm})
        .map(last);
  };
  const std::string print = fingerprint(terse, device);
  for (const char* type : {"Shard", "Whole"})
    EXPECT_EQ(fingerprint(spelled(with(down, &Stage::input, type)).build(), device), print);
  for (const DataflowBuilder& other :
       {spelled(down).lanes(4), spelled(down).handoff({}), spelled(down).range("kv", {512, 129}),
        spelled(down).field("Other", "value", {2, 8}, DType::fp32), spelled(with(down, &Stage::split, split_auto)),
        spelled(with(down, &Stage::per_item, five_us)), spelled(with(down, &Stage::placement, LanePlacement::cluster))})
    EXPECT_NE(fingerprint(other.build(), device), print);
}

TEST(DataflowTasks, AReshardHandsEachPieceItsWholeSetOfShards) {
  const std::vector<LaneTask> tasks = expand(start().map(up).reshard(gather).map(down).build());
  ASSERT_EQ(tasks.size(), 10U);
  EXPECT_EQ(tasks[7].name, "down[0].2");
  EXPECT_THAT(tasks[6].inputs, ElementsAre(0, 1));
  EXPECT_THAT(tasks[7].inputs, ElementsAre(2, 3));
  EXPECT_THAT(tasks[9].inputs, ElementsAre(4));
  EXPECT_THAT(expand(start().map(up).map(down).build())[7].inputs, ElementsAre(2));
}

TEST(DataflowTasks, ClusterPlacementKeepsAPointTogether) {
  const auto lanes = [](LanePlacement placement) {
    std::vector<int> dealt;
    for (const LaneTask& task : expand(start().cluster_size(2).map(with(up, &Stage::placement, placement)).build()))
      dealt.push_back(task.lane);
    return dealt;
  };
  EXPECT_THAT(lanes(LanePlacement::round_robin), ElementsAre(0, 1, 2, 3, 4));
  EXPECT_THAT(lanes(LanePlacement::cluster), ElementsAre(0, 1, 0, 1, 2));
}

}  // namespace
}  // namespace streamsim
