#include "products.h"

namespace streamsim::testing {
namespace {

double time_of(const Matmul& sizes) { return estimate_of(sizes).seconds; }

Matmul in_format(Matmul sizes, DType dtype, DType input) {
  sizes.dtype = sizes.weight_dtype = dtype;
  sizes.input_dtype = input;
  return sizes;
}

constexpr Matmul square{.m = 8192, .n = 8192, .k = 8192};
constexpr Matmul thin{.m = 4, .n = 16384, .k = 16384};

TEST(MatmulModel, NoParametersBeatThePhysicalLimit) {
  std::mt19937 random(1);
  constexpr std::array formats{DType::fp32, DType::bf16, DType::fp8, DType::fp4};
  for (int trial = 0; trial < 2000; ++trial) {
    const Matmul sizes{log_uniform(random, 64),  log_uniform(random, 2e9), log_uniform(random, 1e5),
                       log_uniform(random, 1e5), formats.at(random() % 4), formats.at(random() % 4),
                       formats.at(random() % 4)};
    expect_physical(sizes, work_of(sizes), trial % 2 == 0 ? data_sheet_card() : card_at_bounds(matmul_model, random));
  }
}

TEST(MatmulModel, DoublingASizeNeverSavesTime) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 500; ++trial) {
    const Matmul sizes{log_uniform(random, 64), log_uniform(random, 1e5), log_uniform(random, 1e5),
                       log_uniform(random, 1e5)};
    for (const auto size : {&Matmul::batch, &Matmul::m, &Matmul::n, &Matmul::k}) {
      Matmul doubled = sizes;
      doubled.*size *= 2;
      EXPECT_GE(time_of(doubled), 0.999 * time_of(sizes));
    }
  }
}

TEST(MatmulModel, EachRegimeNamesItsBound) {
  EXPECT_EQ(estimate_of(Matmul{}).bound, Bound::latency);
  const Estimate reading = estimate_of(thin);
  EXPECT_EQ(reading.bound, Bound::memory);
  EXPECT_GT(reading.demand.memory, 0.9);
  EXPECT_EQ(reading.demand.blocks, 0);
  const Estimate multiplying = estimate_of(square);
  EXPECT_EQ(multiplying.bound, Bound::matrix);
  EXPECT_GT(multiplying.demand.sms, 0.9);
  EXPECT_DOUBLE_EQ(multiplying.demand.blocks, 64 * 32 / 100.0);
}

TEST(MatmulModel, EfficiencyLevelsOff) {
  EXPECT_NEAR(time_of({.m = 2'000'000'000, .n = 4096, .k = 4096}) / time_of({.m = 2'000'000, .n = 4096, .k = 4096}),
              1000, 5);
}

TEST(MatmulModel, OneRowPastAFullWaveCostsMoreThanItsShare) {
  // 10 by 10 tiles of 128 x 256 fill the 100 SMs once.
  const double full = time_of({.m = 1280, .n = 2560, .k = 8192});
  EXPECT_GT(time_of({.m = 1281, .n = 2560, .k = 8192}), 1.08 * full);
  EXPECT_LT(full, 1.01 * time_of({.m = 1279, .n = 2560, .k = 8192}));
}

TEST(MatmulModel, ADeepProductWithOneTileIsSplitAmongSms) {
  const Estimate deep = estimate_of(Matmul{.m = 8, .n = 64, .k = 65536});
  EXPECT_GT(deep.demand.sms, 0.1);
}

TEST(MatmulModel, SmallHeadsShareALaunchAndItsWaves) {
  EXPECT_LT(time_of({.batch = 64, .m = 8, .n = 64, .k = 128}), 1.2 * time_of({.m = 8, .n = 64, .k = 128}));
}

TEST(MatmulModel, L2KeepsASmallWeight) {
  Device uncached = data_sheet_card();
  uncached.l2 = {};
  const Matmul small{.m = 4, .n = 4096, .k = 256};
  EXPECT_LT(time_of(small), 0.95 * estimate_of(small, uncached).seconds);
  EXPECT_NEAR(time_of(thin) / estimate_of(thin, uncached).seconds, 1, 0.001);
}

TEST(MatmulModel, OnlyAWideInputIsQuantised) {
  EXPECT_LT(time_of(in_format({}, DType::fp8, DType::fp8)), 1.05 * time_of({}));
  EXPECT_NEAR(time_of(in_format({}, DType::fp8, DType::bf16)) - time_of(in_format({}, DType::fp8, DType::fp8)), 10e-6,
              1e-9);
}

TEST(MatmulModel, FormatsFollowTheirPeaks) {
  const double fp8 = time_of(in_format(square, DType::fp8, DType::fp8));
  EXPECT_NEAR(fp8 / time_of(square), 0.55, 0.05);
  EXPECT_EQ(time_of(in_format(square, DType::int8, DType::int8)), fp8);
  EXPECT_NEAR(time_of(in_format(square, DType::fp4, DType::fp4)) / fp8, 0.55, 0.05);
  EXPECT_NEAR(time_of(in_format(square, DType::fp32, DType::fp32)) / time_of(square), 20, 3);
}

TEST(MatmulModel, NarrowWeightsSpeedUpOnlyAThinProduct) {
  const auto with_int4 = [](Matmul sizes) {
    sizes.weight_dtype = DType::int4;
    return time_of(sizes);
  };
  EXPECT_LT(with_int4(thin), 0.35 * time_of(thin));
  EXPECT_GT(with_int4(square), time_of(square));
}

}  // namespace
}  // namespace streamsim::testing
