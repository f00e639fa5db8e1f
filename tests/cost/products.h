#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "cost/kernel_model.h"
#include "cost/work.h"

namespace streamsim::testing {

// Round figures, and no calibration.
inline Device data_sheet_card() {
  Device device{.name = "card", .memory_bandwidth = {3e12}, .l2 = {50'000'000}, .sms = 100};
  device.matrix[DType::bf16] = {1e15};
  device.matrix[DType::fp8] = {2e15};
  device.matrix[DType::int8] = {2e15};
  device.matrix[DType::fp4] = {4e15};
  device.vector[DType::fp32] = {50e12};
  return device;
}

inline Estimate estimate_of(const Sizes& sizes, const Device& device = data_sheet_card()) {
  const Operator op{.sizes = sizes};
  return calibrated_estimate({op, work_of(op, 1).value_or(Work{}), device, {}, {}});
}

inline std::int64_t log_uniform(std::mt19937& random, double most) {
  return std::llround(std::pow(most, std::uniform_real_distribution()(random)));
}

// The card, with each of a model's parameters at one of its bounds.
inline Device card_at_bounds(const KernelModel& model, std::mt19937& random) {
  Device device = data_sheet_card();
  std::vector<double>& values = device.calibration[std::string(model.name)];
  for (const Parameter& each : model.parameters)
    values.insert(values.end(), each.knots, random() % 2 == 0 ? each.least : each.most);
  return device;
}

inline void expect_physical(const Sizes& sizes, const Work& work, const Device& device) {
  const Estimate found = estimate_of(sizes, device);
  ASSERT_TRUE(std::isfinite(found.seconds));
  EXPECT_GE(found.seconds, Roofline::at_peak(work, device).matrix);
  EXPECT_GE(found.seconds, (work.traffic() - device.l2).real() / device.memory_bandwidth.per_second);
  for (const double share : {found.demand.sms, found.demand.memory}) {
    EXPECT_GE(share, 0);
    EXPECT_LE(share, 1);
  }
}

}  // namespace streamsim::testing
