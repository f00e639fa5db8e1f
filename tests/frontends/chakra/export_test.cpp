#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "cli/invoke.h"
#include "frontends/chakra/chakra_trace.h"

namespace streamsim {
namespace {

using ::testing::HasSubstr;

class ChakraExport : public ::testing::Test {
 protected:
  static double makespan_of_run(const Words& arguments) {
    const Invocation done = invoke(arguments);
    EXPECT_EQ(done.status, 0) << done.err;
    return nlohmann::json::parse(done.out)["makespan_s"];
  }

  double write(const std::string& scenario) const {
    return makespan_of_run({"run", folder.write("in.yaml", scenario), "--json", "--jobs", "1", "--chakra", prefix});
  }
  double read(const std::string& device = "h100-sxm") const {
    return makespan_of_run({"run", "--device", device, "--set", "chakra=" + prefix, "--json", "--jobs", "1"});
  }

  // The ranks of a collective share the longest of their delays, which may cost it a wait's overhead.
  void expect_round_trip(const std::string& scenario) const {
    const double simulated = write(scenario);
    EXPECT_NEAR(read(), simulated, 1e-3 * simulated);
  }
  void expect_model_round_trip(const std::string& model, const std::string& rest) const {
    expect_round_trip(
        fmt::format("{{cluster: {{device: h100-sxm}}, model: {{extends: {}, layers: 2}}, {}}}", model, rest));
  }
  static std::string shipped(const std::string& name) {
    return fmt::format("extends: {}/scenarios/{}.yaml", STREAMSIM_ROOT, name);
  }

  ScratchFolder folder;
  std::string prefix = folder.path("step");
};

TEST_F(ChakraExport, KeepsASplitBatchUnderTensorParallelism) {
  expect_model_round_trip("qwen3-0.6b",
                          "workload: {phase: prefill, batch: 4, tokens: 2048}, parallel: {tp: 2},"
                          "schedule: {policy: roles, rewrites: {split_batch: 2}}");
}

TEST_F(ChakraExport, KeepsAStepThatIsBoundByTheHost) {
  expect_model_round_trip("qwen3-0.6b",
                          "workload: {phase: decode, batch: 2, context: 64}, parallel: {tp: 2},"
                          "software: {extends: vllm, cuda_graphs: none}, schedule: {policy: roles}");
}

TEST_F(ChakraExport, KeepsExpertParallelism) {
  expect_model_round_trip("qwen3-30b-a3b",
                          "workload: {phase: prefill, batch: 4, tokens: 512}, parallel: {dp: 4, ep: 4},"
                          "software: sglang, schedule: {policy: roles}");
}

TEST_F(ChakraExport, KeepsAPipelineInTraining) {
  expect_model_round_trip("qwen3-0.6b",
                          "workload: {phase: train, batch: 4, tokens: 512}, parallel: {pp: 2, dp: 2},"
                          "schedule: {policy: roles}");
}

TEST_F(ChakraExport, KeepsGroupsAndSendsWithAStraggler) {
  expect_round_trip(shipped("groups-and-send") +
                    "\nschedule: {policy: heft}\ncluster: {stragglers: [{rank: 1, slowdown: 2}]}");
}

TEST_F(ChakraExport, KeepsAFusedCollectiveWithALateRank) { expect_round_trip(shipped("late-rank")); }
TEST_F(ChakraExport, KeepsAWrittenProgram) { expect_round_trip(shipped("stream-program")); }

TEST_F(ChakraExport, KeepsAReplay) {
  const double simulated = write(shipped("replay"));
  EXPECT_NEAR(makespan_of_run({"run", "--device", "h100-sxm", "--set", "chakra.file=" + prefix, "--set",
                               "chakra.collectives=recorded", "--json"}),
              simulated, 1e-3 * simulated);
}

TEST_F(ChakraExport, KeepsTheSizesThatAReplayHas) {
  write("replay: " + folder.write("t.json", R"({"traceEvents": [{"ph": "X", "cat": "kernel", "name": "nccl", "pid": 0,
    "ts": 0, "dur": 50, "args": {"stream": 7, "Collective name": "allreduce", "In msg nelems": 1000, "dtype": "Float",
    "Group size": 4, "Process Group Ranks": "[0, 1, 2, 3]"}}]})"));
  const ChakraFile file = read_chakra_files(prefix).at(0);
  EXPECT_EQ(file.nodes.back().comm_type, 0);
  EXPECT_EQ(file.nodes.back().comm_size, 4000);
  EXPECT_EQ(file.groups.at(file.nodes.back().pg_name), (Ranks{0, 1, 2, 3}));
}

TEST_F(ChakraExport, KeepsTransfersThatHaveOnlyATime) {
  write(R"({cluster: {device: h100-sxm, devices: 2}, schedule: {policy: serial}, graph: {ops: [
    {name: a, op: all_reduce, time: 7 us}, {name: b, op: comm, time: 2.5 us, after: [a]},
    {name: c, op: send, time: 4 us, ranks: [0, 1], after: [b]}]}})");
  EXPECT_DOUBLE_EQ(read(), 13.5e-6);
}

TEST_F(ChakraExport, ItsTransfersFollowAnotherCluster) {
  const auto on = [](const char* device) {
    return fmt::format(
        "{{cluster: {{device: {}, devices: 4}}, graph: {{ops: [{{name: a, op: all_gather, bytes: 64 MiB}}]}}}}",
        device);
  };
  const double slower = write(on("l40s"));
  EXPECT_LT(write(on("h100-sxm")), slower / 2);
  EXPECT_DOUBLE_EQ(read("l40s"), slower);
}

// What ASTRA-sim needs of a file, or else throws, hangs or mistimes.
TEST_F(ChakraExport, HasWhatAstraSimReads) {
  write(R"({cluster: {device: h100-sxm, devices: 4}, schedule: {policy: serial}, graph: {repeat: {count: 10}, ops: [
    {name: k, op: compute, time: 0.4 us}, {name: g, op: all_gather, bytes: 2 MB, group: {size: 2}, after: [k]},
    {name: s, op: send, bytes: 1 MB, ranks: [3, 0], after: [g]}]}})");
  const ChakraFile file = read_chakra_files(prefix).at(3);
  EXPECT_EQ(file.nodes.front().type, ChakraNode::Type::metadata);
  EXPECT_EQ(std::ranges::count(file.edges, 0U, &Dag::Edge::first), 0);
  const ChakraNode& gather = file.nodes.at(2);
  EXPECT_EQ(gather.comm_type, 2);
  EXPECT_EQ(gather.comm_size, 1'000'000);
  EXPECT_EQ(file.groups.at(gather.pg_name), (Ranks{2, 3}));
  const ChakraNode& send = file.nodes.at(3);
  EXPECT_EQ(std::tuple(send.comm_src, send.comm_dst, send.comm_size), std::tuple(3, 0, 1'000'000));
  EXPECT_TRUE(send.comm_tag && send.comm_tag != file.nodes.at(6).comm_tag);
}

TEST_F(ChakraExport, ShortKernelsKeepTheirSumInWholeMicroseconds) {
  write(
      "{cluster: {device: h100-sxm}, schedule: {policy: serial}, graph: {repeat: {count: 10}, ops: [{name: k, op: "
      "compute, time: 0.4 us}]}}");
  const std::vector<ChakraFile> files = read_chakra_files(prefix);
  std::uint64_t sum = 0;
  for (const ChakraNode& node : files.at(0).nodes) sum += node.duration_micros;
  EXPECT_EQ(sum, 4U);
}

TEST_F(ChakraExport, OverwritesNoInputAndIsNotForServing) {
  write(shipped("stream-program"));
  const std::string before = folder.read("step.0.et");
  for (const std::string& input : {"chakra=" + prefix, "chakra.file=" + prefix, "chakra=" + folder.path("")}) {
    EXPECT_THAT(invoke({"run", "--device", "l40s", "--set", input, "--chakra", prefix}).err,
                HasSubstr("would overwrite"));
    EXPECT_THAT(invoke({"run", "--device", "l40s", "--set", input, "--trace", prefix + ".3.et"}).err,
                HasSubstr("would overwrite"));
  }
  const std::string scenario = folder.path("in.yaml");
  EXPECT_THAT(invoke({"run", scenario, "--chakra", prefix, "--svg", prefix + ".0.et"}).err, HasSubstr("both write"));
  EXPECT_THAT(invoke({"run", scenario, "--chakra", folder.path("")}).err, HasSubstr("start of its files' names"));
  EXPECT_THAT(invoke({"run", folder.write("serve.yaml", shipped("llama-8b-serving")), "--chakra", prefix}).err,
              HasSubstr("--chakra is for one step"));
  EXPECT_EQ(folder.read("step.0.et"), before);
}

TEST_F(ChakraExport, FilesLeftFromALargerJobAreNoticed) {
  write(shipped("stream-program"));
  EXPECT_THAT(invoke({"compare", folder.path("in.yaml"), "--set", "cluster.devices=2", "--chakra", prefix}).err,
              HasSubstr("left from an earlier trace"));
  EXPECT_THAT(invoke({"run", "--device", "h100-sxm", "--set", "chakra=" + prefix}).err,
              HasSubstr("a job with 2 ranks, but there are 8 files"));
}

}  // namespace
}  // namespace streamsim
