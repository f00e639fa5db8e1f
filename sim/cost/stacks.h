#pragma once

// Kernels by serving stack and number format. A stack's kernels are the device's own kernel models with a factor on
// some parameters, so they keep the models' bounds, demands and physical limits.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cost/kernel_model.h"

namespace streamsim {

// The stack whose bf16 and per-tensor fp8 kernels a device's calibration describes.
inline constexpr std::string_view reference_stack = "trtllm";

inline constexpr double largest_factor = 1000;

// Whose kernels a run uses.
struct Stack {
  std::string name;                // empty for those of the device's calibration
  std::string int4_experts;        // another stack, whose kernel it uses for these; else empty
  const Stacks* pooled = nullptr;  // the factors that suit all measured devices best
  bool runs_a_model = false;
};

// The factors that price a kernel, and where they were measured.
struct StackChoice {
  enum Origin : std::uint8_t { none, device, like, pooled };

  const StackKernels* kernels = nullptr;
  Origin origin = none;
  bool is_exact = false;  // they are of the kernel's own format
};

KernelFormat format_of(const KernelModel& model, const Sizes& sizes);

// Its own format comes before a similar one. Within a format, the device comes before the one that it is like, and
// that before the pool.
StackChoice choose_kernels(const Stack& stack, const Device& device, const KernelModel& model, KernelFormat format);
StackChoice choose_kernels(const KernelModel& model, const Query& query);

bool knows(const Stack& stack, const Device& device);  // whether any of its kernels were measured

// Each value times its factor, within its parameter's bounds.
std::vector<double> with_factors(const KernelModel& model, std::vector<double> values, std::span<const double> factors);
std::vector<double> values_for(const KernelModel& model, const Query& query);

}  // namespace streamsim
