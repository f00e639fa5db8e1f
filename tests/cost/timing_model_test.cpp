#include "cost/timing_model.h"

#include <gtest/gtest.h>

#include "cost/work.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

const SoftwareTiming slow_software{.collective_speed = 0.5,
                                   .attention_speed = 0.25,
                                   .pointwise_passes = 3,
                                   .host = {.eager = HostModel::Eager::all,
                                            .per_launch = microseconds(8),
                                            .per_step = microseconds(100),
                                            .per_sequence = microseconds(2)}};

TimingModel throttled_h100(const SoftwareTiming& software, CostModel estimator = CostModel::calibrated) {
  Device device = qwen_scenario().cluster.device;
  device.sustained = 0.5;
  device.sustained_fp8 = 0.8;
  return {device, {estimator}, software};
}

SoftwareTiming step_after_step(SoftwareTiming software) {
  software.runs_steps = true;
  return software;
}

Cost cost_under(const TimingModel& timing, const Operator& op) {
  const Placement pair(Placement::Mode::together, {{0, 1}}, timing.device().tiers);
  return timing.operator_cost(op, work_of(op, 2).value(), pair.footprints().front(), {});
}

// Against the same estimator with no software.
double slowdown_under(const TimingModel& timing, const Operator& op) {
  return share(cost_under(timing, op).duration, cost_under(TimingModel(timing.device(), timing.spec()), op).duration);
}

Operator large_gemm(DType dtype = DType::bf16) {
  return {.kind = OpKind::matmul, .sizes = Matmul{1, 8192, 8192, 8192, dtype, dtype, dtype}};
}

TEST(TimingModel, TheHostLaunchesEachKernelOfALayerOfExperts) {
  const auto launches = [](DType dtype) {
    const Operator op{.kind = OpKind::moe, .sizes = Experts{64, 1024, 1024, 8, 2, 1, 1, dtype, dtype}};
    return throttled_h100(slow_software).launch_time(op);
  };
  EXPECT_EQ(launches(DType::bf16), microseconds(6 * 8));
  EXPECT_EQ(launches(DType::fp8), microseconds(8 * 8));
}

Operator prefill_attention() { return {.kind = OpKind::attention, .sizes = Attention{{{1, 4096, 4096}}, 32, 8, 128}}; }

TEST(TimingModel, AppliesEachSpeedOfTheSoftwareToItsOwnKernels) {
  const TimingModel timing = throttled_h100(slow_software);
  const Work copied{Bytes{1 << 24}, Bytes{1 << 24}};
  EXPECT_NEAR(slowdown_under(timing, large_gemm()), 1, 1e-6);
  EXPECT_NEAR(slowdown_under(timing, prefill_attention()), 4, 1e-6);
  EXPECT_NEAR(slowdown_under(timing, {.kind = OpKind::all_reduce, .sizes = Transfer{Bytes{1 << 24}}}), 2, 1e-6);
  EXPECT_NEAR(slowdown_under(timing, {.kind = OpKind::pack, .sizes = copied}), 3, 1e-6);
  EXPECT_NEAR(slowdown_under(timing, {.kind = OpKind::pack, .tags = Tag::staging, .sizes = copied}), 1, 1e-6);
}

TEST(TimingModel, RunsArithmeticAtThePowerLimit) {
  const TimingModel timing = throttled_h100(step_after_step(slow_software));
  EXPECT_NEAR(slowdown_under(timing, large_gemm()), 2, 1e-6);
  EXPECT_NEAR(slowdown_under(timing, large_gemm(DType::fp8)), 1.25, 1e-6);
  EXPECT_NEAR(slowdown_under(timing, prefill_attention()), 8, 1e-6);
  EXPECT_NEAR(slowdown_under(timing, {.kind = OpKind::matmul, .sizes = Matmul{1, 1, 8192, 8192}}), 1, 1e-6);
}

TEST(TimingModel, HasOneHostForStepsAndRequests) {
  const HostModel host = throttled_h100(slow_software).host();
  EXPECT_EQ(host.between_steps(10), microseconds(120));
  EXPECT_EQ(host.per_event(), microseconds(2));
}

TEST(TimingModel, LeavesOutTheSoftwareAndThePowerLimitWhenIdeal) {
  const TimingModel timing = throttled_h100(step_after_step(slow_software), CostModel::ideal);
  EXPECT_EQ(slowdown_under(timing, prefill_attention()), 1);
  EXPECT_EQ(slowdown_under(timing, large_gemm()), 1);
  EXPECT_FALSE(timing.rules().has_host);
  EXPECT_EQ(timing.host().between_steps(10), Time{});
  EXPECT_EQ(timing.rules().compute_slowdown, 1);
  EXPECT_EQ(timing.lanes().launch().duration, Time{});
  EXPECT_FALSE(timing.contended_comm_sms());
}

}  // namespace
}  // namespace streamsim::testing
