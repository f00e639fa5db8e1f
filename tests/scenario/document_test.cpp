#include "frontends/model/spec/model_step.h"
#include "scenario/loading.h"

namespace streamsim::loading {
namespace {

Scenario load_file(const std::string& path) { return Document({.path = path}).scenario(); }

TEST(Document, FillsInDefaults) {
  const Scenario scenario = load("cluster: {device: l40s}\nmodel: mistral-7b\nworkload: {phase: decode}");
  const auto& step = model_step(scenario);
  EXPECT_EQ(scenario.name, "mistral-7b");
  EXPECT_EQ(scenario.cluster.devices, 1);
  EXPECT_EQ(scenario.schedule.policy, Policy::search);
  EXPECT_FALSE(scenario.schedule.overlap);
  EXPECT_EQ(step.workload.batch, 1);
  EXPECT_EQ(step.workload.tokens, 1);
  EXPECT_EQ(step.precision.weights, DType::bf16);
}

TEST(Document, ReadsTimingScheduleAndPrecision) {
  const Scenario scenario = load(clean + R"(precision: FP16
timing: {estimator: ideal, contention: none}
schedule: {policy: heft, streams: {comm: 3}, sync_overhead: 4 us, overlap: split-batch})");
  EXPECT_EQ(model_step(scenario).precision.weights, DType::fp16);
  EXPECT_EQ(scenario.timing.estimator, CostModel::ideal);
  EXPECT_EQ(scenario.timing.contention, Contention::none);
  EXPECT_EQ(scenario.schedule.policy, Policy::heft);
  EXPECT_EQ(scenario.schedule.streams->compute, 1);
  EXPECT_EQ(scenario.schedule.streams->comm, 3);
  EXPECT_EQ(scenario.schedule.sync_overhead, microseconds(4));
  EXPECT_EQ(scenario.schedule.overlap, std::vector{Rewrite::split_batch});
  EXPECT_EQ(load(clean, {"schedule.overlap=none"}).schedule.overlap, std::vector<Rewrite>{});
  EXPECT_EQ(load(clean, {"schedule.overlap=all"}).schedule.overlap->size(), all_rewrites.size());
}

TEST(Document, NamesMistakes) {
  EXPECT_THAT(refusal(changed("parallel", "paralel")), says(":9:1:", "'paralel'", "did you mean 'parallel'"));
  EXPECT_THAT(refusal(changed("prefill", "prefil")), says(":6:10:", "did you mean 'prefill'"));
  EXPECT_THAT(refusal(changed("h100-sxm", "h100")),
              says(":3:11:", "did you mean 'h100-nvl' or 'h100-pcie' or 'h100-sxm'?"));
  EXPECT_THAT(refusal(changed("qwen3-32b", "nowhere/config.json")), says(":4:8:", "nowhere/config.json"));
  EXPECT_THAT(refusal(changed("  tokens: 1000\n", "")), says(":5:1:", "'tokens' is missing"));
  EXPECT_THAT(refusal("version: 99\n" + clean), says("'version' must be 1"));
  EXPECT_THAT(refusal(clean + "graph: {}"), says("'model'", "'graph'"));
  EXPECT_THAT(refusal("name: x"), says("nothing to simulate"));
  EXPECT_THAT(refusal(clean, {"workload.layer=3"}), says("scope: layer"));
  EXPECT_THAT(refusal(clean, {"workload.scope=layer", "workload.layer=64"}), says("from 0 to 63"));
}

TEST(Document, DataParallelismFillsTheCluster) {
  EXPECT_EQ(step_of(clean, {"cluster.devices=32"}).parallel.dp, 4);
  EXPECT_EQ(load(clean, {"parallel.dp=3"}).cluster.devices, 24);
  EXPECT_THAT(refusal(clean, {"cluster.devices=12"}), says("12", "tp 8"));
  EXPECT_THAT(refusal(clean, {"cluster.devices=32", "parallel.dp=2"}), says("32", "16", "tp 8"));
  EXPECT_THAT(refusal(clean, {"parallel.dp=1e6"}), says("limit"));
}

TEST(Document, BlamesTheNearestWrittenKey) {
  const Document document = Document::from_text(
      "# first\ncluster: {device: l40s}\ngraph:\n  ops:\n    - {name: a, op: neg}\n    - {name: b, op: neg, inputs: "
      "[x]}");
  const auto place = [&](const std::string& key) { return refusal_of([&] { document.blame({key, "why"}); }); };
  EXPECT_EQ(place("graph.ops.1.inputs"), "scenario.yaml:6:34: error: why");
  EXPECT_EQ(place("graph.ops.0.inputs"), "scenario.yaml:5:7: error: why");
  EXPECT_EQ(place("parallel.tp"), "scenario.yaml:2:1: error: why");
  EXPECT_EQ(place(""), "scenario.yaml:2:1: error: why");
}

TEST(Settings, NeedNoFile) {
  const Scenario scenario =
      Document({.settings = {"model=\"qwen3-0.6b\"", "cluster.device=gb200", "workload={phase: decode, batch: 3}"}})
          .scenario();
  EXPECT_EQ(scenario.name, "qwen3-0.6b");
  EXPECT_EQ(model_step(scenario).workload.batch, 3);
}

TEST(Settings, ReachIntoPresetsAndLists) {
  const ModelSpec model = step_of(clean, {"model.layers=8", "model.layers=4"}).model;
  EXPECT_EQ(model.layers.size(), 4);
  EXPECT_EQ(model.hidden, 5120);
  const Device device = load(clean, {"cluster.device.interconnect.1.latency=9 us"}).cluster.device;
  EXPECT_EQ(device.tiers.at(1).latency, microseconds(9));
  EXPECT_DOUBLE_EQ(device.tiers.at(1).bandwidth.per_second, 50e9);
}

TEST(Settings, ErrorsPointIntoTheArgument) {
  EXPECT_THAT(refusal(clean, {"workload.batch=x"}), says("<command line>:1:16:", "'batch'"));
  EXPECT_THAT(refusal(clean, {"workload.bach=1"}), says("<command line>:1:10:", "did you mean 'batch'"));
  EXPECT_THAT(refusal(clean, {"workload.batch="}), says("<command line>:1:10:", "no value"));
  EXPECT_THAT(refusal(clean, {"workload.batch.x=1"}), says("single value"));
  EXPECT_THAT(refusal(clean, {"cluster.device.interconnect.2.latency=1 us"}), says("2 items", "no item '2'"));
  for (const std::string setting : {"batch", "=1", "a..b=1", ""})
    EXPECT_THAT(refusal(clean, {setting}), says("KEY=VALUE")) << setting;
}

TEST(Extends, MergesMapsAndReplacesLists) {
  const Folder folder;
  folder.write("base/gpu.yaml",
               "extends: h100-sxm\nmemory: {capacity: 1 GB}\ninterconnect: [{bandwidth: 1 GB/s, latency: 0}]");
  folder.write("base/first.yaml", changed("name: small\n", "", changed("h100-sxm", "gpu.yaml")));
  const Scenario scenario =
      load_file(folder.write("second.yaml", "extends: base/first.yaml\nworkload: {batch: 5}\nmodel: {layers: 2}"));
  const auto& step = model_step(scenario);
  EXPECT_EQ(scenario.name, "qwen3-32b");
  EXPECT_EQ(step.workload.batch, 5);
  EXPECT_EQ(step.workload.tokens, 1000);
  EXPECT_EQ(step.model.layers.size(), 2);
  EXPECT_EQ(step.model.hidden, 5120);
  const Device& device = scenario.cluster.device;
  EXPECT_EQ(device.name, "gpu");
  EXPECT_EQ(device.capacity.count, 1'000'000'000);
  EXPECT_DOUBLE_EQ(device.memory_bandwidth.per_second, 3.35e12);
  EXPECT_EQ(device.tiers.size(), 1);
}

TEST(Extends, AMapWithItsOwnBaseInheritsNothing) {
  const Folder folder;
  folder.write("first.yaml", changed("qwen3-32b", "{extends: qwen3-32b, layers: 2}"));
  const Scenario scenario = load_file(folder.write("second.yaml", "extends: first.yaml\nmodel: {extends: llama-2-7b}"));
  EXPECT_EQ(model_step(scenario).model.layers.size(), 32);
}

TEST(Extends, NamesCyclesAndMissingFiles) {
  const Folder folder;
  const std::string a = folder.write("a.yaml", "extends: b.yaml");
  folder.write("b.yaml", "extends: ./a.yaml");
  EXPECT_THAT(refusal_of([&] { load_file(a); }), says("circle", "b.yaml -> ", "a.yaml -> "));
  EXPECT_THAT(refusal(changed("h100-sxm", a)), says("circle"));
  EXPECT_THAT(refusal("extends: " + folder.path("c.yaml")), says(":1:10:", "cannot read", "c.yaml"));
  EXPECT_THAT(refusal_of([&] { load_file(folder.path("")); }), says("cannot read"));
}

}  // namespace
}  // namespace streamsim::loading
