#include "hardware/device.h"

#include <fmt/core.h>

#include "core/error.h"
#include "core/text.h"

namespace streamsim {
namespace {

OpRate listed_or_implied(const Device& device, DType dtype) {
  if (device.matrix[dtype] > OpRate{}) return device.matrix[dtype];
  if (dtype == DType::fp16) return device.matrix[DType::bf16];
  if (dtype == DType::fp32) return device.vector[DType::fp32];
  return {};
}

}  // namespace

bool Device::multiplies(DType dtype) const { return listed_or_implied(*this, dtype) > OpRate{}; }

OpRate Device::matrix_peak(DType dtype) const {
  if (multiplies(dtype)) return listed_or_implied(*this, dtype);
  Words formats;
  for (const DType each : all_dtypes)
    if (multiplies(each)) formats.emplace_back(name_of(each));
  throw ScenarioError("cluster.device",
                      fmt::format("{} has no {} matrix arithmetic; it has {}", name, name_of(dtype), join(formats)));
}

OpRate Device::vector_peak(DType dtype) const { return vector[dtype] > OpRate{} ? vector[dtype] : vector[DType::fp32]; }

}  // namespace streamsim
