#pragma once

#include <algorithm>

#include "laws/closed_form.h"

namespace streamsim::testing::laws {

constexpr int whole = 1;

// The words that weights, caches and FLOPs are counted in. Each call gives a whole matrix, and how many ranks share it
// out; the rest hold copies.
struct Tally {
  const Draw& draw;
  const Sweep& sweep;
  Arithmetic& sums;
  const Layer* layer = nullptr;  // that is being counted
  bool runs_again = false;       // this part of it
  const Model& model = draw.model;
  const Layout& layout = draw.layout;
  double hidden = model.hidden;

  Format wide() const { return draw.formats.wide(); }
  Format format(const std::string& module) const { return draw.formats.of(module, layer->index); }

  // DualPipe holds every stage twice. A replica with no sequence holds nothing.
  double held(double parameters, double shards) const {
    const double ranks = layout.tp * layout.cp * std::min<double>(layout.dp, sweep.sequences);
    return sweep.drafted > 1 ? 0 : parameters * ranks / shards * (layout.pipeline == "dualpipe" ? 2 : 1);
  }
  void hold(double parameters, double shards, const Format& format, bool is_routed = false) const {
    (is_routed ? sums.expert_weights : sums.dense_weights) += held(parameters, shards);
    sums.weight_bytes += held(parameters, shards) * size_with_scales(format.weights);
  }
  void hold(double parameters, double shards) const { hold(parameters, shards, wide()); }
  void norm(double length, double shards = whole) const {
    hold(length * (model.layer_norm && !model.bias_free_norms ? 2 : 1), shards);
  }

  // For each sequence.
  void keep(double elements, double shards, const std::string& format) const {
    if (!draw.trains() && sweep.drafted <= 1)
      sums.cache_bytes += sweep.sequences * elements * layout.tp / shards * size_of(format);
  }

  // An indexer is not trained. Work in a format that is faster than the linear layers' counts against its own peak.
  void forward(const std::string& name, const Range& flops, const std::string& format) const {
    sums.flops[name] += flops;
    if (runs_again) sums.flops["again." + name] += flops;
    const Range useful = flops * (draw.trains() && !name.starts_with("index") ? 3 : 1);
    sums.model_flops += useful;
    sums.seconds_at_the_peak += useful * (1 / std::max(peak_of(format), peak_of(draw.formats.linear.activations)));
  }

  // With the two products of its backward pass.
  void work(const std::string& name, const Range& flops, const Format& format) const {
    forward(name, flops, format.activations);
    if (!draw.trains() || name.starts_with("index")) return;
    sums.flops[name + "_grad"] += flops;
    sums.flops[name + "_wgrad"] += flops;
  }

  void core(const std::string& name, const Range& flops, const std::string& format, double backward) const {
    forward(name, flops, format);
    if (draw.trains()) sums.flops[name + "_grad"] += flops * backward;
    if (draw.recomputes_attention() && name != "scan") sums.flops[name + "_again"] += flops;
  }

  // A matrix that `ranks` ranks apply to the same rows.
  void product(const std::string& name, double weights, double shards, double ranks, const Format& format) const {
    hold(weights, shards, format);
    work(name, sweep.rows * (2 * weights * ranks / shards), format);
  }
  void projection(const std::string& name, double weights, double shards, const Format& format) const {
    product(name, weights, shards, layout.tp, format);
  }
  void on_the_residual(const std::string& name, double weights, const Format& format) const {
    product(name, weights, whole, layout.sequence_parallel ? 1 : layout.tp, format);
  }
};

void count_mixer(const Tally& tally);

}  // namespace streamsim::testing::laws
