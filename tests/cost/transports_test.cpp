#include <gmock/gmock.h>

#include "engine/contention.h"
#include "scenario/document.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

Result collective_on(const std::string& backend, const Settings& settings = {}) {
  return simulate(
      Document::from_text("{cluster: {device: h100-sxm, devices: 8}, graph: {ops: [{name: a, op: all_reduce, "
                          "bytes: 128 MiB, backend: " +
                              backend + "}]}}",
                          settings)
          .scenario());
}

Demand demand_of_backend(const std::string& backend) { return placed_on(collective_on(backend)).at("a").cost.demand; }

// Measured with TokenWeave's kernel on 8 H100s: 764, 509 and 501 us on 2, 4 and 8 SMs.
TEST(Transports, AnAllReduceInTheSwitchNeedsFewSms) {
  const auto on_sms = [](const std::string& backend, int sms) {
    return in_us(collective_on(backend, {"schedule.rewrites.comm_sms=" + std::to_string(sms)}).makespan());
  };
  EXPECT_NEAR(on_sms("multimem", 2), 764, 20);
  EXPECT_NEAR(on_sms("multimem", 4), 509, 15);
  EXPECT_NEAR(on_sms("multimem", 8), 501, 15);
  EXPECT_GT(on_sms("nccl", 4), 3 * on_sms("nccl", 16));
}

TEST(Transports, EachDisturbsComputeByItsOwnDemands) {
  EXPECT_EQ(demand_of_backend("copy_engine").held_sms, 0);
  EXPECT_DOUBLE_EQ(demand_of_backend("multimem").held_sms, 8.0 / 132);
  EXPECT_DOUBLE_EQ(demand_of_backend("nccl").held_sms, 16.0 / 132);

  // 1 + 0.2 * (1 + 3.4 * 0.5)
  const Demand transfer{.links = {1}, .disturbance = 0.2};
  const Demand kernel{.sms = 0.5, .memory = 0.5};
  ContentionModel contention({});
  contention.solve(std::array{&kernel, &transfer});
  EXPECT_DOUBLE_EQ(1 / contention.rate(0), 1.54);
  EXPECT_DOUBLE_EQ(contention.rate(1), 1);
}

TEST(Transports, NcclTakesWhatABackendCannotCarryAndSaysSo) {
  for (const std::string setting : {"cluster.device=a100-sxm", "cluster.devices=16"}) {
    const Result result = collective_on("multimem", {setting});
    EXPECT_EQ(result.makespan(), collective_on("nccl", {setting}).makespan());
    EXPECT_THAT(result.warnings, ::testing::Contains(::testing::HasSubstr("in place of multimem")));
  }
}

TEST(Transports, NoneBeatsLinksThatWereMeasuredToBeSlow) {
  const Settings over_pcie{"cluster.device=l40s"};
  EXPECT_GT(collective_on("copy_engine", over_pcie).makespan(),
            collective_on("nccl", over_pcie).makespan().scaled(0.7));
}

TEST(Transports, ASlowdownThatWasMeasuredWholeIsNotCountedTwice) {
  const Result result = collective_on("nccl", {"cluster.device.calibration.overlap={slowdown: 1.2}"});
  EXPECT_LT(placed_on(result).at("a").cost.demand.disturbance, 0.001);
  EXPECT_EQ(result.outcome.job.rules.compute_slowdown, 1.2);
}

Placed dispatch_of(const std::string& dispatcher, const std::string& workload, const std::string& rewrites = "{}") {
  return placed_on(simulate(qwen_scenario({"model={extends: deepseek-v3, layers: 4}", "parallel={dp: 16, ep: 16}",
                                           "workload=" + workload, "workload.routing=balanced",
                                           "schedule={policy: serial, rewrites: " + rewrites + "}",
                                           "software={collective_speed: 1, dispatcher: " + dispatcher + "}"})))
      .at("layer3.dispatch");
}

// Measured by AIConfigurator on two nodes of H100s: 40 us for 32 tokens, and 0.89 and 3.7 ms for 4,096 on 20 and 4 SMs.
TEST(Transports, DeepEpHasTwoKindsOfKernel) {
  EXPECT_NEAR(in_us(dispatch_of("deepep", "{phase: decode, batch: 512, context: 100}").cost.duration), 40, 8);
  const std::string prefill = "{phase: prefill, batch: 16, tokens: 4096}";
  EXPECT_NEAR(in_us(dispatch_of("deepep", prefill).cost.duration), 890, 200);
  EXPECT_NEAR(in_us(dispatch_of("deepep", prefill, "{comm_sms: 4}").cost.duration), 3700, 900);
}

TEST(Transports, APlainAllToAllSendsATokenToEachOfItsExperts) {
  const std::string prefill = "{phase: prefill, batch: 16, tokens: 4096}";
  EXPECT_EQ(dispatch_of("nccl", prefill).cost.work.read, Bytes{std::int64_t{4096} * 8 * 7168});
  EXPECT_LT(dispatch_of("hybrid_ep", prefill).cost.work.read, Bytes{std::int64_t{4096} * 2 * 7168});
}

}  // namespace
}  // namespace streamsim::testing
