#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "cost/kernel_model.h"
#include "cost/work.h"

namespace streamsim {
namespace {

Device data_sheet() {
  Device device{.name = "sheet", .memory_bandwidth = {3e12}, .l2 = {50'000'000}, .sms = 128};
  device.matrix[DType::bf16] = {1e15};
  device.matrix[DType::fp8] = {2e15};
  device.vector[DType::fp32] = {6e13};
  return device;
}

template <class Shape>
Estimate estimate(const Shape& sizes, const Device& device = data_sheet()) {
  return calibrated_estimate({{.sizes = sizes}, work_of(sizes), device, {}, {}});
}

template <class Shape>
double time_of(const Shape& sizes) {
  return estimate(sizes).seconds;
}

Attention grouped(std::vector<Sequences> sequences) {
  return {.sequences = std::move(sequences), .heads = 32, .kv_heads = 4, .head_dim = 128};
}

LatentAttention absorbed(Sequences sequences, std::int64_t top_k = 0) {
  return {.sequences = {sequences}, .heads = 128, .top_k = top_k, .absorbed = true};
}

class Random {
 public:
  double between(double least, double most) {
    return least * std::pow(most / least, std::uniform_real_distribution<>()(engine_));
  }
  std::int64_t up_to(double most) { return static_cast<std::int64_t>(between(1, most + 1)); }
  bool coin() { return engine_() % 2 == 0; }
  DType dtype() { return coin() ? DType::bf16 : DType::fp8; }

  Sequences sequences() {
    const std::int64_t q_len = coin() ? 1 : up_to(1e5);
    return {up_to(1000), q_len, q_len + (coin() ? 0 : up_to(1e6))};
  }

  Device device() {
    Device device = data_sheet();
    for (const KernelModel* model :
         {&prefill_attention_model, &decode_attention_model, &prefill_latent_model, &decode_latent_model})
      for (const Parameter& parameter : model->parameters)
        for (int knot = 0; knot < parameter.knots; ++knot)
          device.calibration[std::string(model->name)].push_back(coin() ? parameter.most
                                                                        : between(parameter.least, parameter.most));
    return device;
  }

 private:
  std::mt19937 engine_{7};
};

template <class Shape>
void expect_physical(const Shape& sizes, const Device& device) {
  const Estimate found = estimate(sizes, device);
  const Roofline peak = Roofline::at_peak(work_of(sizes), device);
  EXPECT_TRUE(std::isfinite(found.seconds));
  EXPECT_GE(found.seconds, peak.matrix);
  EXPECT_GE(found.seconds, peak.memory - device.l2.real() / device.memory_bandwidth.per_second);
  EXPECT_GT(found.demand.sms, 0);
  EXPECT_LE(found.demand.sms, 1);
  EXPECT_GE(found.demand.memory, 0);
  EXPECT_LE(found.demand.memory, 1);
}

TEST(Attention, NoFitBeatsThePhysicalLimit) {
  Random random;
  for (int trial = 0; trial < 1000; ++trial) {
    const Device device = random.device();
    const std::int64_t kv_heads = random.up_to(16);
    expect_physical(Attention{{random.sequences(), random.sequences()},
                              kv_heads * random.up_to(128),
                              kv_heads,
                              random.up_to(1024),
                              random.dtype(),
                              random.dtype(),
                              random.coin(),
                              random.coin() ? 0 : random.up_to(1e4),
                              random.coin()},
                    device);
    expect_physical(LatentAttention{.sequences = {random.sequences(), random.sequences()},
                                    .heads = random.up_to(128),
                                    .dtype = random.dtype(),
                                    .kv_dtype = random.dtype(),
                                    .top_k = random.coin() ? 0 : random.up_to(4096),
                                    .absorbed = random.coin(),
                                    .with_rope_and_cache_write = random.coin()},
                    device);
  }
}

TEST(Attention, MoreWorkIsNotMuchFaster) {
  Random random;
  for (int trial = 0; trial < 1000; ++trial) {
    const auto [count, q_len, kv_len] = random.sequences();
    if (kv_len < 128) continue;  // a tiny prompt changes kernels when it gains a history
    const double least = 0.9 * time_of(grouped({{count, q_len, kv_len}}));
    EXPECT_GT(time_of(grouped({{2 * count, q_len, kv_len}})), least);
    EXPECT_GT(time_of(grouped({{count, q_len, 2 * kv_len}})), least) << count << " " << q_len << " " << kv_len;
    EXPECT_GT(time_of(grouped({{count, 2 * q_len, kv_len + q_len}})), least);
  }
}

TEST(Attention, LargeKernelsReachASteadyShareOfThePeak) {
  for (const std::int64_t tokens : {1'000'000, 2'000'000'000}) {
    const Attention prompt = grouped({{1, tokens, tokens}});
    EXPECT_EQ(estimate(prompt).bound, Bound::matrix);
    EXPECT_NEAR(work_of(prompt).total_mma_ops() / 1e15 / time_of(prompt), 0.6, 0.02);
    const Attention step = grouped({{64, 1, tokens}});
    EXPECT_EQ(estimate(step).bound, Bound::memory);
    EXPECT_NEAR(work_of(step).traffic().real() / 3e12 / time_of(step), 0.88, 0.02);
  }
  EXPECT_EQ(estimate(grouped({{1, 1, 1}})).bound, Bound::latency);
}

TEST(Attention, DraftTokensAreNearlyFreeAndLeadToChunksWithoutACliff) {
  EXPECT_LT(time_of(grouped({{64, 4, 8192}})), 1.1 * time_of(grouped({{64, 1, 8192}})));
  for (const std::int64_t count : {1, 64}) {
    for (std::int64_t q_len = 1; q_len < 128; ++q_len) {
      const double step = time_of(grouped({{count, q_len + 1, 8192}})) / time_of(grouped({{count, q_len, 8192}}));
      EXPECT_GT(step, 0.97) << q_len;
      EXPECT_LT(step, 1.25) << q_len;
    }
  }
}

TEST(Attention, ChunksCostALittleMoreThanTheWholePrompt) {
  double chunks = 0;
  for (std::int64_t end = 2048; end <= 16384; end += 2048) chunks += time_of(grouped({{1, 2048, end}}));
  EXPECT_NEAR(chunks / time_of(grouped({{1, 16384, 16384}})), 1.1, 0.1);
}

TEST(Attention, AMixedBatchRunsBothKernels) {
  const Sequences prompt{1, 2048, 2048};
  const Sequences steps{64, 1, 4096};
  EXPECT_DOUBLE_EQ(time_of(grouped({prompt, steps})), time_of(grouped({prompt})) + time_of(grouped({steps})));
  EXPECT_NEAR(time_of(grouped({steps, steps})), time_of(grouped({{128, 1, 4096}})), 1e-12);
}

TEST(Attention, TheLongestSequenceBoundsASkewedBatch) {
  const auto one_key_head = [](std::vector<Sequences> sequences) {
    return time_of(Attention{.sequences = std::move(sequences), .heads = 8, .head_dim = 128, .kv_dtype = DType::fp8});
  };
  const double skewed = one_key_head({{1, 1, 1'000'000}, {99, 1, 100}});
  EXPECT_GT(skewed, 1e6 / 20 * 3e-9);  // its keys, over the most splits
  EXPECT_GT(skewed, 1.3 * one_key_head({{100, 1, 10'099}}));
  EXPECT_LT(skewed, 3 * one_key_head({{100, 1, 10'099}}));
}

TEST(Attention, MasksSetTheKeysWalked) {
  Attention step = grouped({{64, 1, 100'000}});
  step.window = 1024;
  EXPECT_DOUBLE_EQ(time_of(step), time_of(grouped({{64, 1, 1024}})));
  Attention prompt = grouped({{1, 65536, 65536}});
  const double causal = time_of(prompt);
  prompt.causal = false;
  EXPECT_NEAR(time_of(prompt) / causal, 2, 0.05);
}

TEST(Attention, AModelReadsEarlierTokensFromDram) {
  Device device = data_sheet();
  device.l2 = {1LL << 30};
  const Attention step = grouped({{16, 1, 8192}});
  const Work work = work_of(step);
  EXPECT_GT(calibrated_estimate({{.sizes = step}, work, device, {}, {}}).seconds,
            work.read.real() / device.memory_bandwidth.per_second);
}

TEST(Attention, RopeAndTheCacheWriteCostAboutAStreamingKernel) {
  Attention prompt = grouped({{4, 4096, 4096}});
  const double without = time_of(prompt);
  prompt.with_rope_and_cache_write = true;
  const Bytes each_way{4LL * 4096 * (32 + 4 + 2 * 4) * 128 * 2};
  const Work streamed{.read = each_way, .write = each_way};
  const double alone = calibrated_estimate({{.sizes = streamed}, streamed, data_sheet(), {}, {}}).seconds;
  EXPECT_NEAR((time_of(prompt) - without) / alone, 1, 0.1);
}

TEST(LatentAttention, ExpandedWorkHasKeysForEachHead) {
  const Work work = work_of(LatentAttention{.sequences = {{2, 4, 4}}, .heads = 3});
  EXPECT_EQ(work.total_mma_ops(), 2 * 10 * 3 * 640);
  EXPECT_EQ(work.read.count, 8 * 3 * (192 + 192 + 128) * 2);
  EXPECT_EQ(work.write.count, 8 * 3 * 128 * 2);
}

TEST(LatentAttention, AbsorbedWorkSharesOneLatent) {
  LatentAttention sizes{.sequences = {{2, 1, 100}}, .heads = 3, .kv_dtype = DType::fp8, .absorbed = true};
  EXPECT_EQ(work_of(sizes).total_mma_ops(), 200 * 3 * 2176);
  EXPECT_EQ(work_of(sizes).read.count, 2 * 3 * 576 * 2 + 200 * 576);
  sizes.top_k = 10;
  sizes.with_rope_and_cache_write = true;
  EXPECT_EQ(work_of(sizes).total_mma_ops(), 20 * 3 * 2176);
  EXPECT_EQ(work_of(sizes).read.count, 2 * 3 * 576 * 2 + 20 * 576 + 2 * 576 * 2);
  EXPECT_EQ(work_of(sizes).write.count, 2 * 3 * 512 * 2 + 2 * 576);
}

TEST(LatentAttention, ManyHeadsMakeDecodeBoundByArithmetic) {
  LatentAttention sizes = absorbed({128, 1, 8192});
  EXPECT_EQ(estimate(sizes).bound, Bound::matrix);
  sizes.heads = 16;
  EXPECT_EQ(estimate(sizes).bound, Bound::memory);
}

TEST(LatentAttention, SparseTimeFollowsQueriesAndNotHistory) {
  EXPECT_DOUBLE_EQ(time_of(absorbed({64, 1, 100'000}, 2048)), time_of(absorbed({64, 1, 2048})));
  const double chunk = time_of(absorbed({1, 4096, 16384}, 2048));
  EXPECT_NEAR(time_of(absorbed({1, 4096, 131072}, 2048)) / chunk, 1, 0.05);
  EXPECT_NEAR(time_of(absorbed({1, 8192, 16384}, 2048)) / chunk, 2, 0.05);
}

}  // namespace
}  // namespace streamsim
