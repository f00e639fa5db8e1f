#include <nlohmann/json.hpp>

#include "frontends/replay/kineto/kernel_names.h"
#include "frontends/replay/traces.h"

namespace streamsim::traces {
namespace {

std::string annotation(const std::string& name, int start, int length) {
  return event("user_annotation", name, start, length, "");
}

std::string host_operator(const std::string& name, int start, int length) {
  return event("cpu_op", name, start, length, "");
}

// The host runs ahead: the kernel "b" of the first step starts while the host is in the second.
std::string two_steps() {
  return trace({annotation("ProfilerStep#8", 0, 50), launch(1, 0), kernel("a", 7, 0, 100, 1), launch(2, 10),
                kernel("b", 7, 100, 100, 2), annotation("ProfilerStep#9", 50, 400), launch(3, 60),
                kernel("nccl", 7, 200, 30, 3), launch(4, 430), kernel("c", 7, 430, 20, 4),
                annotation("ProfilerStep#10", 450, 5), event("gpu_user_annotation", "ProfilerStep#8", 0, 200, "")});
}

TEST(CommKernels, AreKnownByName) {
  for (const char* name :
       {"void vllm::cross_device_reduce_1stage<__nv_bfloat16, 8>(vllm::RankData*)",
        "_ZN5aiter26cross_device_reduce_2stageIDF16bLi8EEEv",
        "void (anonymous namespace)::multimem_all_reduce_kernel<c10::BFloat16, 16>",
        "void tensorrt_llm::kernels::oneShotAllReduceKernel<half, 4>",
        "void flashinfer::trtllm_allreduce_fusion::allreduce_fusion_kernel_oneshot_lamport<8>",
        "void quickreduce::allreduce_prototype_twoshot<half>", "mscclKernel_Sum_half_Simple",
        "void deep_ep::internode_ll::dispatch<true>", "c10d::symmetric_memory::barrier_kernel(unsigned int**)",
        "put_signal_kernel", "wait_signal_kernel"})
    EXPECT_EQ(class_of_kernel(name), KernelClass::comm) << name;
  for (const char* name : {"triton_poi_fused_add_all_reduce_3", "void at::native::reduce_kernel<512, 1>",
                           "cutlass::gemm::collective::CollectiveMma", "vectorized_gather_kernel"})
    EXPECT_EQ(class_of_kernel(name), KernelClass::compute) << name;
}

TEST(CommKernels, ALookalikeGetsAWarningUntilItIsNamed) {
  const std::string text = trace({kernel("ourAllGather", 7, 0, 10), kernel("gemm", 7, 10, 30)});
  EXPECT_EQ(facts_of(replay(text)).measured.comm, Time{});
  EXPECT_THAT(replay(text).warnings, warns("'ourAllGather' (10 us)"));
  const Result named = replay(text, {"replay.comm_names=[ourall, absent]"});
  EXPECT_EQ(facts_of(named).measured.comm, microseconds(10));
  EXPECT_THAT(named.warnings, ::testing::Not(warns("look like")));
  EXPECT_THAT(named.warnings, warns("No kernel's name holds 'absent'"));
}

TEST(ProfilerSteps, HoldWhatTheyLaunched) {
  const Result result = replay(two_steps());
  const std::vector<MeasuredStep>& steps = facts_of(result).steps;
  ASSERT_EQ(steps.size(), 2);
  EXPECT_EQ(steps[0].step.name(), "ProfilerStep#8");
  EXPECT_EQ(steps[0].measured.makespan, microseconds(200));
  EXPECT_EQ(steps[1].step.duration, microseconds(400));
  EXPECT_EQ(steps[1].measured.makespan, microseconds(250));
  EXPECT_EQ(steps[1].measured.comm, microseconds(30));
  EXPECT_EQ(steps[1].measured.host_bound, microseconds(200));
}

TEST(ProfilerSteps, OneIsReplayedAlone) {
  EXPECT_EQ(span(two_steps(), {"replay.step=0"}), microseconds(200));
  EXPECT_EQ(span(two_steps(), {"replay.step=1", "replay.host_gaps=false"}), microseconds(50));
  const Result second = replay(two_steps(), {"replay.step=1"});
  EXPECT_EQ(second.makespan(), microseconds(250));
  EXPECT_THAT(second.warnings, warns("The host spends 400 us"));
  EXPECT_THAT([] { replay(two_steps(), {"replay.step=2"}); },
              ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("has 2 profiler steps")));
  EXPECT_THAT([] { replay(trace({kernel("a", 7, 0, 1)}), {"replay.step=0"}); },
              ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("no profiler steps")));
}

// The kernel "old" was launched before the trace began, and "b" fills the pause of the second step.
TEST(ProfilerSteps, MayOverlapOnTheDevice) {
  const std::string text = trace({annotation("ProfilerStep#0", 0, 50), kernel("old", 7, 0, 40, 1), launch(2, 5),
                                  kernel("b", 7, 40, 260, 2), annotation("ProfilerStep#1", 50, 250), launch(3, 60),
                                  kernel("c", 8, 60, 10, 3), launch(4, 290), kernel("d", 8, 290, 20, 4)});
  const Result whole = replay(text);
  EXPECT_EQ(facts_of(whole).steps.at(0).measured.compute, microseconds(260));
  EXPECT_EQ(facts_of(whole).steps.at(1).measured.host_bound, Time{});
  EXPECT_THAT(replay(text, {"replay.step=1"}).warnings, warns("Other steps' kernels take 240 us"));
  const Diagnosis alone = facts_of(replay(text, {"replay.step=1"})).diagnosis;
  EXPECT_EQ(alone.time_of(Bottleneck::host), Time{});
  EXPECT_EQ(alone.time_of(Bottleneck::other_steps), microseconds(220));
  EXPECT_EQ(alone.time_of(Bottleneck::unknown), Time{});
}

TEST(Diagnosis, NamesTheLargestPart) {
  const auto bottleneck_of = [](int comm, int launched) {
    return facts_of(replay(trace({launch(1, 0), kernel("a", 7, 0, 100, 1), launch(2, launched),
                                  kernel("nccl", 7, std::max(launched, 100), comm, 2)})))
        .diagnosis.bottleneck();
  };
  EXPECT_EQ(bottleneck_of(50, 5), Bottleneck::compute);
  EXPECT_EQ(bottleneck_of(150, 5), Bottleneck::communication);
  EXPECT_EQ(bottleneck_of(150, 300), Bottleneck::host);
  EXPECT_EQ(facts_of(replay(trace({launch(1, 0), launch(2, 1), kernel("a", 7, 0, 10, 1), kernel("b", 7, 900, 10, 2)})))
                .diagnosis.bottleneck(),
            Bottleneck::unknown);
}

// The GPU waits from 100 to 400 us. The other thread launches nothing.
TEST(Diagnosis, GivesEachGapToTheInnermostOperator) {
  const Result result = replay(
      trace({launch(1, 0), kernel("a", 7, 0, 100, 1), annotation("load", 20, 330), host_operator("outer", 50, 250),
             host_operator("inner", 150, 120), host_operator("hidden", 10, 30), launch(2, 400),
             R"({"ph": "X", "cat": "cpu_op", "name": "pin", "pid": 0, "tid": 5, "ts": 200, "dur": 200})",
             kernel("b", 7, 400, 50, 2)}));
  const Diagnosis& diagnosis = facts_of(result).diagnosis;
  EXPECT_EQ(diagnosis.time_of(Bottleneck::host), microseconds(300));
  EXPECT_THAT(diagnosis.operators.longest, ::testing::ElementsAre(::testing::FieldsAre("inner", microseconds(120)),
                                                                  ::testing::FieldsAre("outer", microseconds(80))));
  EXPECT_THAT(diagnosis.annotations.longest, ::testing::ElementsAre(::testing::FieldsAre("load", microseconds(250))));
}

TEST(Diagnosis, IsOfTheRankThatTheOthersWaitFor) {
  const ScratchFolder folder;
  folder.write("a.json", trace({kernel("a", 7, 0, 10), kernel("nccl", 7, 10, 310)}));
  folder.write("b.json", trace({kernel("a", 7, 0, 10), kernel("nccl", 7, 300, 20)}, 1));
  const Result result = replay_path(folder.path(""));
  EXPECT_EQ(facts_of(result).diagnosis.rank, 1);
  EXPECT_EQ(facts_of(result).diagnosis.bottleneck(), Bottleneck::host);
}

TEST(Diagnosis, ReportsOpenWithItAndNameTheWhatIf) {
  using ::testing::HasSubstr;
  const ScratchFolder folder;
  const std::string setting = "replay=" + folder.write("a.json", two_steps());
  const std::string text = invoke({"run", "--set", setting}).out;
  EXPECT_THAT(
      text, ::testing::StartsWith("The recorded run is not bound by any one cause: the trace of 2 steps takes 450 us"));
  EXPECT_THAT(text, ::testing::Not(HasSubstr("Step time")));
  EXPECT_THAT(text, ::testing::Not(HasSubstr("four times in five"))) << "a recorded host has no error";
  const auto json = nlohmann::json::parse(invoke({"run", "--set", setting, "--json"}).out);
  EXPECT_EQ(json["measured"]["steps"][1]["name"], "ProfilerStep#9");
  EXPECT_EQ(json["replay"]["verdict"]["bound"], "compute");
  EXPECT_EQ(json["replay"]["verdict"]["is_clear"], false) << "220 us of compute against 200 us for the host";
  EXPECT_THAT(text, ::testing::Not(HasSubstr("  waiting for the host")));
  EXPECT_THAT(invoke({"run", "--set", "replay.file=" + folder.path("a.json"), "--set", "replay.step=0"}).out,
              ::testing::StartsWith("The recorded run is bound by compute"));
  invoke({"run", "--set", setting, "--set", "replay.host_gaps=false", "--html", folder.path("page.html")});
  const std::string page = folder.read("page.html");
  EXPECT_THAT(page, HasSubstr("With no host gaps, the trace of 2 steps takes a simulated 250 us, against 450 us"));
  EXPECT_THAT(page, HasSubstr(R"(["Operator", "Kind", "Calls", "Time", "Share"])"));
}

TEST(Diagnosis, IsNotOfADeviceThatDoesLittleOrNoCommunication) {
  const ScratchFolder folder;
  folder.write("a.json", trace({kernel("a", 7, 0, 100), kernel("nccl", 7, 100, 900)}));
  for (const int length : {2, 1000}) {
    folder.write("b.json", trace({kernel("a", 7, 0, length)}, 1));
    EXPECT_EQ(facts_of(replay_path(folder.path(""))).diagnosis.bottleneck(), Bottleneck::communication);
  }
}

TEST(Diagnosis, TheHostsGapEndsSoonAfterItsLaunch) {
  const Result result =
      replay(trace({launch(1, 0), kernel("a", 7, 0, 100, 1), launch(2, 103), kernel("b", 7, 5000, 100, 2)}));
  EXPECT_EQ(facts_of(result).diagnosis.time_of(Bottleneck::host), microseconds(3 + 10));
  EXPECT_EQ(facts_of(result).diagnosis.bottleneck(), Bottleneck::unknown);
}

TEST(ProfilerSteps, TheirMeanLeavesOutWhatNoneLaunched) {
  const ScratchFolder folder;
  const std::string text = trace({annotation("ProfilerStep#1", 0, 100), annotation("ProfilerStep#2", 100, 100),
                                  launch(1, 0), kernel("a", 7, 0, 100, 1), launch(2, 100), kernel("a", 7, 100, 100, 2),
                                  launch(3, 210), kernel("eval", 7, 210, 2000, 3)});
  const Invocation run = invoke({"run", "--set", "replay=" + folder.write("a.json", text)});
  EXPECT_THAT(run.out, ::testing::ContainsRegex("for a step +100 us"));
  EXPECT_THAT(run.err, ::testing::HasSubstr("no profiler step launched take 2 ms"));
}

}  // namespace
}  // namespace streamsim::traces
