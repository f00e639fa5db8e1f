#include "cost/stacks.h"

#include <gmock/gmock.h>

#include "config/presets.h"
#include "cost/products.h"
#include "cost/timing_model.h"
#include "frontends/common/read_cluster.h"

namespace streamsim {
namespace {

using testing::data_sheet_card;
using testing::log_uniform;

TimingModel under(const std::string& stack, const Device& device) {
  return {device, {}, {.stack = {.name = stack, .pooled = &pooled_stacks()}}};
}

Cost cost_in(const TimingModel& timing, const Sizes& sizes) {
  const Operator op{.sizes = sizes};
  return timing.kernel_cost(op, *work_of(op, 1), {}, {});
}

double seconds_in(const TimingModel& timing, const Sizes& sizes) { return seconds(cost_in(timing, sizes).duration); }

// The first parameter of a matmul is its fixed cost.
StackKernels slow_to_launch(KernelFormat format, double factor) {
  std::vector<double> factors(matmul_model.value_count(), 1);
  std::fill_n(factors.begin(), matmul_model.parameters[0].knots, factor);
  return {"mine", matmul_model.name, format, factors, 0.07};
}

Device card_with(Stacks stacks) {
  Device device = data_sheet_card();
  device.stacks = std::make_shared<const Stacks>(std::move(stacks));
  return device;
}

Experts deepseek_experts(std::int64_t tokens, std::int64_t ep, DType dtype, DType weights) {
  return {tokens, 7168, 2048, 256, 8, 1, ep, dtype, weights};
}

TEST(Stacks, AFactorMultipliesItsParameterForItsOwnStackAlone) {
  const Device device = card_with({slow_to_launch(KernelFormat::bf16, 3)});
  const Matmul sizes{1, 64, 4096, 4096};
  const double plain = seconds_in(under("", device), sizes);
  EXPECT_NEAR(seconds_in(under("mine", device), sizes) - plain, 2 * 3e-6, 1e-11);
  EXPECT_EQ(seconds_in(under("trtllm", device), sizes), plain);
  EXPECT_EQ(cost_in(under("mine", device), sizes).error, 0.07);
  EXPECT_EQ(cost_in(under("mine", device), sizes).estimator, "calibrated");
}

TEST(Stacks, AModelPassesOverKernelsThatAreNotServed) {
  StackKernels kernels = slow_to_launch(KernelFormat::bf16, 3);
  kernels.served = false;
  const Device device = card_with({kernels});
  EXPECT_TRUE(choose_kernels({.name = "mine"}, device, matmul_model, KernelFormat::bf16).is_exact);
  EXPECT_EQ(choose_kernels({.name = "mine", .runs_a_model = true}, device, matmul_model, KernelFormat::bf16).kernels,
            nullptr);
}

TEST(Stacks, TheNearestMeasurementWins) {
  Device device = card_with({slow_to_launch(KernelFormat::bf16, 2)});
  device.like = std::make_shared<const Device>(
      card_with({slow_to_launch(KernelFormat::bf16, 3), slow_to_launch(KernelFormat::fp8_block, 4)}));
  const Stacks pooled{slow_to_launch(KernelFormat::fp8_block, 5), slow_to_launch(KernelFormat::fp4, 6)};
  const auto chosen = [&](KernelFormat format) {
    return choose_kernels({.name = "mine", .pooled = &pooled}, device, matmul_model, format);
  };
  EXPECT_EQ(chosen(KernelFormat::bf16).kernels->factors[0], 2);
  EXPECT_EQ(chosen(KernelFormat::fp8_block).kernels->factors[0], 4);
  EXPECT_EQ(chosen(KernelFormat::fp4).kernels->factors[0], 6);
  EXPECT_EQ(chosen(KernelFormat::fp8).kernels->factors[0], 4);
  EXPECT_FALSE(chosen(KernelFormat::fp8).is_exact);
  EXPECT_EQ(chosen(KernelFormat::w4a16_int4).kernels, nullptr);
}

TEST(Stacks, Mxfp4ExpertsRunAsInt4OnesWhereTheDeviceHasNoFp4) {
  const auto stand_in = [](const std::string& name) {
    const Device device = load_device(name);
    const Stack stack{.name = "trtllm", .int4_experts = "sglang"};
    const StackChoice choice = choose_kernels(stack, device, experts_model, KernelFormat::w4a16_fp4);
    EXPECT_FALSE(choice.is_exact);
    return std::pair(choice.kernels->stack, choice.kernels->format);
  };
  EXPECT_EQ(stand_in("h100-sxm"), std::pair(std::string("sglang"), KernelFormat::w4a16_int4));
  EXPECT_EQ(stand_in("b200-sxm"), std::pair(std::string("trtllm"), KernelFormat::w4a8));
}

TEST(Stacks, ACastAndItsMatmulAddUpToTheMeasuredKernel) {
  const TimingModel timing = under("mine", card_with({slow_to_launch(KernelFormat::fp8_block, 1)}));
  for (const std::int64_t m : {1, 100, 8192}) {
    Matmul sizes{1, m, 4096, 4096, DType::fp8, DType::bf16, DType::fp8, 0, 16384};
    const double measured = seconds_in(timing, sizes);
    sizes.input_dtype = DType::fp8;
    const double cast = seconds_in(timing, Work{{m * 4096 * 2}, {m * 4096}});
    EXPECT_NEAR(cast + seconds_in(timing, sizes), measured, 1e-11) << m;
  }
}

TEST(Stacks, OnlyFormatsWithNoMeasurementAreNamed) {
  const Device b200 = load_device("b200-sxm");
  const Operator nvfp4{.sizes = deepseek_experts(8, 8, DType::fp4, DType::fp4)};
  const Operator mxfp4{.sizes = deepseek_experts(8, 8, DType::bf16, DType::fp4)};
  EXPECT_EQ(under("vllm", b200).unmeasured_format(nvfp4), "");
  EXPECT_EQ(under("", b200).unmeasured_format(nvfp4), "fp4 experts");
  EXPECT_EQ(under("vllm", b200).unmeasured_format(mxfp4), "weight-only fp4 experts");
  EXPECT_GT(under("vllm", b200).error_of(mxfp4, {}), under("vllm", b200).error_of(nvfp4, {}));
}

TEST(Stacks, WeightOnlyExpertsTakeAboutAsLongAsReadingTheirWeights) {
  const Experts layer = deepseek_experts(32, 1, DType::bf16, DType::int4);
  const double reading = 256.0 * 3 * 7168 * 2048 / 2 / 3350e9;
  EXPECT_THAT(seconds_in(under("", load_device("h100-sxm")), layer) / reading,
              ::testing::AllOf(::testing::Gt(1), ::testing::Lt(1.3)));
}

TEST(Stacks, ARankBehindADispatcherDoesNotPayForTokensThatItNeverSees) {
  const TimingModel timing = under("vllm", load_device("h100-sxm"));
  Experts layer = deepseek_experts(16384, 128, DType::bf16, DType::bf16);
  layer.cold = true;
  const double gathered = seconds_in(timing, layer);
  layer.dispatched = true;
  EXPECT_LT(seconds_in(timing, layer), 0.6 * gathered);
}

TEST(Stacks, ADataSheetIsScaledToItsBestMatmul) {
  Device device = data_sheet_card();
  device.best_matmul = {500e12};
  EXPECT_NEAR(2 * std::pow(8192, 3) / seconds_in(under("", device), Matmul{1, 8192, 8192, 8192}), 500e12, 40e12);
}

TEST(Stacks, ACardThatIsLikeAnotherIsStillNotCalibrated) {
  const Matmul sizes{1, 4096, 4096, 4096};
  const TimingModel h800 = under("vllm", load_device("h800-sxm"));
  const TimingModel h100 = under("vllm", load_device("h100-sxm"));
  EXPECT_NEAR(seconds_in(h800, sizes), seconds_in(h100, sizes), 1e-9);
  EXPECT_TRUE(h800.lacks_calibration({.sizes = sizes}));
  EXPECT_GT(cost_in(h800, sizes).error, cost_in(h100, sizes).error);
}

Sizes random_kernel(std::mt19937& random, const Device& device) {
  const auto size = [&](double most) { return log_uniform(random, most); };
  const DType drawn = std::array{DType::bf16, DType::fp8, DType::fp4}.at(random() % 3);
  const DType dtype = device.multiplies(drawn) ? drawn : DType::bf16;
  const DType weights = random() % 3 == 0 && dtype != DType::fp4 ? DType::int4 : dtype;
  const std::int64_t group = size(3) > 1 && is_narrow(weights) ? 128 : 0;
  const DType cache = dtype == DType::fp4 ? DType::fp8 : dtype;
  const std::int64_t q_len = random() % 2 == 0 ? 1 : size(1e4);
  const std::vector<Sequences> sequences{{size(1e3), q_len, q_len + size(1e6) - 1}};
  const bool in_model = random() % 2 == 0;
  switch (random() % 4) {
    case 0:
      return Matmul{1,       size(1e6), size(2e5), size(2e5), dtype, in_model ? dtype : DType::bf16,
                    weights, 0,         group,     in_model};
    case 1:
      return Experts{size(1e6), size(2e4), size(2e4), 256, size(16), 1,        1 << random() % 9, dtype,
                     weights,   {},        true,      0,   group,    in_model, in_model};
    case 2: return Attention{sequences, 64, 1 << random() % 7, 128, cache, cache, true, in_model ? size(1e4) : 0};
    default:
      return LatentAttention{
          .sequences = sequences, .heads = size(128), .dtype = cache, .kv_dtype = cache, .absorbed = q_len == 1};
  }
}

TEST(Stacks, NoPresetBeatsThePhysicalLimitFarFromItsMeasurements) {
  std::mt19937 random(17);
  for (const Preset& preset : presets()) {
    if (preset.folder != "devices") continue;
    const Device device = load_device(std::string(preset.name));
    for (const char* stack : {"vllm", "sglang", "trtllm"}) {
      const TimingModel timing = under(stack, device);
      for (int draw = 0; draw < 50; ++draw) {
        const Cost cost = cost_in(timing, random_kernel(random, device));
        const double limit = std::max(Roofline::at_peak(cost.work, device).matrix,
                                      (cost.work.traffic() - device.l2).real() / device.memory_bandwidth.per_second);
        ASSERT_GE(seconds(cost.duration), limit * (1 - 1e-6)) << preset.name << " " << stack;
        ASSERT_LE(std::max(cost.demand.sms, cost.demand.memory), 1 + 1e-9) << preset.name << " " << stack;
      }
    }
  }
}

}  // namespace
}  // namespace streamsim
