// The host as a stream: launches are issued in the program's order, and the device waits for those that are late.
#include <gmock/gmock.h>

#include "serving/serve.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

Result launched(const std::string& ops, const std::string& graphs = "none", const Settings& more = {}) {
  Settings settings{"timing.estimator=calibrated", "software={kernel_launch_time: 8 us, cuda_graphs: " + graphs + "}"};
  settings.insert(settings.end(), more.begin(), more.end());
  return run_timed(ops, settings);
}

TEST(Host, ShortKernelsWaitForEachLaunch) {
  // Launched at 8, 16 and 24 us.
  const Result result = launched("a:2; b:2 a; c:2 b");
  EXPECT_EQ(result.makespan(), microseconds(26));
  EXPECT_EQ(result.breakdown.compute, microseconds(6));
  EXPECT_EQ(result.breakdown.host_bound, microseconds(20));
  EXPECT_EQ(result.breakdown.idle, microseconds(20));
  EXPECT_EQ(result.lower_bound, microseconds(26));
  EXPECT_EQ(result.critical_path.front().holdup, Holdup::host);
}

TEST(Host, RunsAheadOfALongKernel) {
  const Result result = launched("a:100; b:2 a; c:2 b");
  EXPECT_EQ(result.makespan(), microseconds(112));
  EXPECT_EQ(result.breakdown.host_bound, microseconds(8));
}

TEST(Host, ACudaGraphCostsItNothing) { EXPECT_EQ(launched("a:2; b:2 a; c:2 b", "all").makespan(), microseconds(6)); }

TEST(Host, PaysForEventsToo) {
  // A record and a wait, of 2 us each, come between the two launches.
  const Result result = launched("a:2; b:2=comm a", "none", {"schedule.policy=roles"});
  EXPECT_EQ(result.makespan(), microseconds(8 + 2 + 2 + 8 + 2));
}

TEST(Host, ItsTimeBetweenStepsIsNotCompute) {
  const auto with_host_time = [](const std::string& time) {
    return simulate(
        qwen_scenario({"model.layers=2", "software={cuda_graphs: all, sequence_time: 0 s, host_time: " + time + "}"}));
  };
  const Result slow = with_host_time("3 ms");
  EXPECT_EQ(slow.breakdown.compute, with_host_time("0 s").breakdown.compute);
  EXPECT_EQ(slow.breakdown.host_bound, microseconds(3000));
}

TEST(Host, ALoneRequestIsOnePrefill) {
  for (const std::string software : {"vllm", "sglang", "trtllm", "pytorch"}) {
    for (const std::string tokens : {"128", "4096"}) {
      const std::string stack = "software={extends: " + software + ", request_time: 0 s, frontend_time: 0 s}";
      const Time prefill =
          simulate(qwen_scenario({stack, "workload={phase: prefill, tokens: " + tokens + "}"})).makespan();
      const ServingResult served = serve(qwen_scenario(
          {stack, "workload={phase: serve, requests: {count: 1, output_tokens: 2, input_tokens: " + tokens + "}}"}));
      EXPECT_NEAR(share(served.ttft.mean, prefill), 1, 0.01) << software << " " << tokens;
    }
  }
}

}  // namespace
}  // namespace streamsim::testing
