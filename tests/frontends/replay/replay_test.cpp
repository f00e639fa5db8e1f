#include <random>

#include "frontends/replay/traces.h"

namespace streamsim::traces {
namespace {

constexpr auto us = microseconds;
const std::string half_compute = "timing.operators.compute.scale=0.5";
const std::string double_compute = "timing.operators.compute.scale=2";
const std::string double_comm = "timing.operators.comm.scale=2";
const std::string no_host = "replay.host_gaps=false";
const std::string megabyte = R"(, "Collective name": "allreduce", "In msg nelems": 250000, "dtype": "Float",
    "Group size": 2, "Process Group Name": "0", "Process Group Ranks": "[0, 1]")";

TEST(Replay, MeasuresUnionsAndLeavesCopiesOutOfThem) {
  const Result result =
      replay(trace({kernel("a", 7, 10, 100), kernel("b", 8, 60, 100), kernel("ncclDevKernel_Generic", 9, 140, 50),
                    event("gpu_memcpy", "Memcpy DtoD", 200, 10, R"("stream": 7)"),
                    event("gpu_user_annotation", "step", 0, 900, R"("stream": 7)")}));
  const Measured& measured = facts_of(result).measured;
  EXPECT_EQ(measured.makespan, us(200));
  EXPECT_EQ(measured.compute, us(150));
  EXPECT_EQ(measured.comm, us(50));
  EXPECT_EQ(measured.overlapped, us(20));
  EXPECT_EQ(result.makespan(), us(200));
}

TEST(Replay, KernelsWaitForTheirLaunchAndHostTimeIsIdle) {
  const std::string text =
      trace({launch(1, 0), kernel("a", 7, 0, 100, 1), launch(2, 300), kernel("b", 7, 300, 100, 2)});
  const Result result = replay(text);
  EXPECT_EQ(result.totals.kernels, 2);
  EXPECT_EQ(result.breakdown.compute, us(200));
  EXPECT_EQ(result.breakdown.idle, us(200));
  EXPECT_EQ(result.syncs.streams, 1);
  EXPECT_EQ(result.syncs.waits, 0);
  EXPECT_EQ(span(text, {half_compute}), us(350));
  EXPECT_EQ(span(text, {no_host}), us(200));
  EXPECT_EQ(span(text, {"timing.operators.compute.time=1 us"}), us(301));
}

TEST(Replay, LaunchesFollowTheDeviceAfterASync) {
  for (const char* sync : {"cudaDeviceSynchronize", "cudaStreamSynchronize"}) {
    const std::string text = trace(
        {launch(1, 0), kernel("a", 7, 0, 100, 1), call(sync, 2, 10, 90), launch(3, 130), kernel("b", 8, 130, 100, 3)});
    EXPECT_EQ(span(text), us(230));
    EXPECT_EQ(span(text, {half_compute}), us(130));
    EXPECT_EQ(span(text, {double_compute}), us(430));
    EXPECT_EQ(span(text, {no_host}), us(200));
  }
}

TEST(Replay, KeepsARecordedWaitThatHeldNothingUp) {
  const std::string wait =
      event("cuda_sync", "Stream Wait Event", 5, 0,
            R"("stream": 8, "correlation": 3, "wait_on_stream": 7, "wait_on_cuda_event_record_corr_id": 2)");
  const std::string text =
      trace({launch(1, 0), kernel("a", 7, 0, 100, 1), wait, launch(4, 150), kernel("b", 8, 150, 10, 4)});
  const Result result = replay(text, {double_compute});
  EXPECT_EQ(result.makespan(), us(220));
  EXPECT_EQ(facts_of(result).stream_waits.recorded, 1);
  EXPECT_THAT(result.warnings, ::testing::IsEmpty());
}

TEST(Replay, InfersWaitsAroundACollective) {
  const std::string text = trace({launch(1, 0), kernel("a", 7, 0, 100, 1), launch(2, 1), kernel("nccl", 8, 100, 200, 2),
                                  launch(3, 2), kernel("b", 7, 100, 50, 3), launch(4, 3), kernel("c", 7, 300, 10, 4)});
  const Result result = replay(text);
  EXPECT_EQ(facts_of(result).stream_waits.inferred, 2);
  EXPECT_THAT(result.warnings, warns("inferred"));
  EXPECT_EQ(result.makespan(), us(310));
  EXPECT_EQ(result.serial_makespan, us(360));
  EXPECT_EQ(span(text, {double_comm}), us(510));
  EXPECT_EQ(span(text, {"schedule.policy=serial"}), us(360));
  for (const std::string policy : {"recorded", "roles", "heft", "asap", "search"})
    EXPECT_EQ(span(text, {"schedule.policy=" + policy}), us(310)) << policy;
}

TEST(Replay, InfersAWaitForAShortCollective) {
  EXPECT_EQ(
      span(trace({kernel("a", 7, 0, 10), kernel("ncclAllReduce", 8, 10, 5), kernel("b", 7, 15, 10)}), {double_comm}),
      us(30));
}

TEST(Replay, UnexplainedPausesDoNotAddUpOnOneStream) {
  const std::string text = trace({launch(1, 0), launch(2, 0), launch(3, 0), kernel("a", 7, 0, 10, 1),
                                  kernel("b", 8, 1000, 10, 2), kernel("c", 9, 1000, 10, 3)});
  EXPECT_EQ(span(text), us(1010));
  EXPECT_EQ(span(text, {"schedule.policy=serial"}), us(1020));
  EXPECT_EQ(span(text, {no_host}), us(10));
}

TEST(Replay, OverlapsOnOneStreamAndGraphsKeepTheirSpan) {
  const std::string text = trace({call("cudaGraphLaunch", 1, 0), kernel("a", 7, 0, 100, 1), kernel("b", 7, 98, 102, 1),
                                  kernel("c", 7, 120, 30, 1), kernel("d", 7, 200, 0, 1), kernel("e", 7, 200, 10, 1)});
  EXPECT_EQ(span(text), us(210));
  EXPECT_EQ(span(text, {double_compute}), us(420));
}

TEST(Replay, PricesSizedCollectivesForACluster) {
  const std::string text = trace({kernel("nccl", 8, 0, 500, -1, megabyte), kernel("ncclOther", 8, 500, 7)});
  Words settings{"timing.estimator=ideal",
                 "cluster.device={extends: h100-sxm, interconnect: [{bandwidth: 100 GB/s, latency: 0 us}]}"};
  const Result result = replay(text, settings);
  EXPECT_EQ(result.makespan(), us(17));
  EXPECT_THAT(result.warnings, warns("1 of 2 comm kernels keep their recorded time"));
  settings.emplace_back("cluster.devices=4");
  EXPECT_EQ(span(text, settings), us(22));
  settings.emplace_back("replay.collectives=recorded");
  EXPECT_EQ(span(text, settings), us(507));
}

TEST(Replay, RanksMeetThoughTheirClocksDiffer) {
  const ScratchFolder folder;
  folder.write("a.json", trace({kernel("a", 7, 0, 100), kernel("nccl", 7, 100, 250, -1, megabyte)}));
  folder.write("b.json", trace({kernel("a", 7, 9000, 300), kernel("nccl", 7, 9300, 50, -1, megabyte)}, 1));
  const Result result = replay_path(folder.path(""));
  EXPECT_EQ(facts_of(result).met, 2);
  EXPECT_EQ(facts_of(result).measured.makespan, us(350));
  EXPECT_EQ(result.makespan(), us(350));
  EXPECT_EQ(replay_path(folder.path(""), {half_compute}).makespan(), us(200));
  EXPECT_EQ(replay_path(folder.path(""), {double_comm}).makespan(), us(400));

  folder.write("b.json", trace({kernel("a", 7, 9000, 300)}, 1));
  EXPECT_THAT(replay_path(folder.path("")).warnings, warns("1 of 1 comm kernel could not be matched"));
}

// Rank 1's trace starts one collective later, so places in the group would pair the wrong kernels.
TEST(Replay, SequenceNumbersPairCollectives) {
  const auto all_reduce = [](int start, int length, int sequence) {
    return kernel("nccl", 7, start, length, -1, fmt::format(R"({}, "Seq": {})", megabyte, sequence));
  };
  const ScratchFolder folder;
  folder.write("a.json", trace({all_reduce(0, 50, 7), all_reduce(50, 250, 8)}));
  folder.write("b.json", trace({kernel("a", 7, 9050, 200), all_reduce(9250, 50, 8), all_reduce(9300, 10, 9)}, 1));
  const Result result = replay_path(folder.path(""));
  EXPECT_EQ(facts_of(result).met, 2);
  EXPECT_EQ(facts_of(result).measured.makespan, us(310));
  EXPECT_EQ(result.makespan(), us(310));
}

TEST(Replay, CrosswiseCollectivesDoNotDeadlock) {
  const ScratchFolder folder;
  folder.write("a.json", trace({kernel("ncclX", 7, 0, 100), kernel("ncclY", 8, 20, 80)}));
  folder.write("b.json", trace({kernel("ncclY", 8, 0, 100), kernel("ncclX", 7, 20, 80)}, 1));
  const Result result = replay_path(folder.path(""));
  EXPECT_EQ(facts_of(result).met, 2);
  EXPECT_EQ(result.makespan(), us(100));
}

TEST(Replay, ALongTraceRoundsItsKernelsAndKeepsItsSpan) {
  Words events;
  for (int index = 0; index < 100'001; ++index) events.push_back(kernel("k", 7, 7 * index, 7));
  const Result result = replay(trace(events), {double_compute});
  EXPECT_EQ(result.makespan(), us(1'400'014));
  EXPECT_NEAR(share(result.breakdown.compute, result.makespan()), 1, 0.004);
}

TEST(Replay, RandomTracesKeepTheirSpanAndFasterIsNeverSlower) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
    std::array<int, 3> free{};
    Words events;
    for (int id = 1, host = 0; id < 60; ++id) {
      host += below(40);
      const int stream = below(3);
      if (below(8) == 0) {
        const int length = std::max(0, std::ranges::max(free) - host);
        events.push_back(call("cudaDeviceSynchronize", id, std::exchange(host, host + length), length));
        continue;
      }
      const int start = std::max({host, free.at(stream), free.at(below(3))}) + below(30) - 12;
      free.at(stream) = start + below(90);
      events.push_back(kernel(stream == 2 ? "nccl" : "k", stream, start, free.at(stream) - start, id));
      if (below(5) > 0) events.push_back(launch(id, host));
    }
    const std::string text = trace(events);
    const Result result = replay(text);
    EXPECT_NEAR(share(result.makespan(), facts_of(result).measured.makespan), 1, 0.005) << seed;
    for (const std::string& faster : {half_compute, no_host, std::string("schedule={policy: search, effort: quick}")})
      EXPECT_LE(span(text, {faster}), result.makespan()) << seed << faster;
    EXPECT_GE(span(text, {double_comm}), result.makespan()) << seed;
    EXPECT_GE(result.serial_makespan, result.makespan()) << seed;
  }
}

}  // namespace
}  // namespace streamsim::traces
