#pragma once

// Tells communication from compute by a kernel's name, which is all that a trace says of most kernels.

#include <cstdint>
#include <string_view>

namespace streamsim {

enum class KernelClass : std::uint8_t { compute, comm, lookalike };  // a lookalike counts as compute, with a warning

KernelClass class_of_kernel(std::string_view name);

}  // namespace streamsim
