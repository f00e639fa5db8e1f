#pragma once

// The CPU that launches the kernels. It is a stream of its own: it runs ahead of the device where it can, and the
// device waits for it where it cannot. TimingModel::host() has the one that applies to a run.

#include <array>
#include <cstdint>
#include <string_view>

#include "core/units.h"

namespace streamsim {

// Which kernels are replayed from a CUDA graph, and so cost the host nothing. `piecewise` captures a decode whole, and
// of any other step all but the attention.
enum class CudaGraphs : std::uint8_t { none, decode, piecewise, all };
constexpr std::array<std::string_view, 4> cuda_graph_names{"none", "decode", "piecewise", "all"};

struct HostModel {
  // Which kernels of this step the host launches one by one.
  enum class Eager : std::uint8_t { none, attention, all };

  Eager eager = Eager::none;
  Time per_launch;
  Time per_eager_layer;  // the framework's own work, besides the launches
  Time per_routing;      // its work for each pass through a layer of experts in training, besides the launches
  Time per_readback;     // for which the device idles while the host reads the experts' counts and catches up
  Time per_step;
  Time per_sequence;  // that a step of inference samples a token for

  Time between_steps(std::int64_t sampled_sequences) const { return per_step + per_sequence.times(sampled_sequences); }

  // To record an event, to wait for one, or to launch a further kernel of one operator: a call with no operator's
  // dispatch around it.
  Time per_event() const { return eager == Eager::all ? Time{per_launch.count / 4} : Time{}; }
};

}  // namespace streamsim
