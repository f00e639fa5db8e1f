#pragma once

// Which transport carries a collective.

#include <optional>
#include <string_view>

#include "graph/graph.h"
#include "hardware/device.h"

namespace streamsim {

// Why the backend cannot carry this collective on this device, or "" where it can. NCCL then takes it.
std::string_view obstacle_to(Backend backend, OpKind kind, const Footprint& group, const Device& device);

// The operator's transfer and its kind, also where it is fused with a matmul. Empty for any other operator.
struct Exchange {
  OpKind kind;
  Transfer transfer;
};
std::optional<Exchange> exchange_of(const Operator& op);

// The operator with `wanted` for its backend, where it is a collective of tensor parallelism and that can carry it.
std::optional<Operator> moved_to(Backend wanted, const Operator& op, const Footprint& group, const Device& device);

}  // namespace streamsim
