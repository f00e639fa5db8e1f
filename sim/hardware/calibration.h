#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/units.h"

namespace streamsim {

// How near a device's kernels come to its data sheet. For each kernel model that is fitted, the values of its
// parameters in the order of its table.
using Calibration = std::map<std::string, std::vector<double>, std::less<>>;

// The NCCL collectives that a calibration saw, inside a node or between nodes.
struct MeasuredRange {
  Bytes min_bytes;
  Bytes max_bytes;
  int min_ranks = 0;
  int max_ranks = 0;
  std::optional<double> error;  // on sizes held apart

  bool is_empty() const { return max_ranks == 0; }
};

// Each is absent where the device's file does not say.
struct MeasuredRanges {
  std::optional<MeasuredRange> node;
  std::optional<MeasuredRange> network;
};

// The number formats that have kernels of their own. `w4a8` is 4-bit weights with 8-bit activations.
enum class KernelFormat : std::uint8_t { bf16, fp8, fp8_block, int8, fp4, w4a8, w8a16, w4a16_fp4, w4a16_int4 };
inline constexpr auto kernel_format_names = std::to_array<std::string_view>(
    {"bf16", "fp8", "fp8_block", "int8", "fp4", "w4a8", "w8a16", "w4a16_fp4", "w4a16_int4"});
constexpr std::string_view name_of(KernelFormat format) {
  return kernel_format_names.at(static_cast<std::size_t>(format));
}

// How one stack's kernels of one family and format differ from the device's calibration.
struct StackKernels {
  std::string stack;
  std::string_view model;
  KernelFormat format = KernelFormat::bf16;
  std::vector<double> factors;  // on the values of the model's parameters
  std::optional<double> error;  // on rows held apart
  bool served = true;  // else a server picks a faster kernel than was measured, and a model takes the calibration
};
using Stacks = std::vector<StackKernels>;

}  // namespace streamsim
