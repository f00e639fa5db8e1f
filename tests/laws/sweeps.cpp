// How many rows go through a model, and how many of them are padding.
#include <algorithm>

#include "laws/closed_form.h"

namespace streamsim::testing::laws {
namespace {

bool replicas_step_together(const Layout& layout) {
  const int replica = layout.tp * layout.cp;
  return replica % layout.mlp_tp != 0 || replica % layout.lm_head_tp != 0 || replica % (layout.ep * layout.moe_tp) != 0;
}

Sweep sweep_of(const Draw& draw, std::vector<Layer> layers, int drafted) {
  const Layout& layout = draw.layout;
  const int parts = draw.rewrites.split_batch;
  const int longest = (draw.batch + layout.dp - 1) / layout.dp;
  const int micro_batches = draw.micro_batch > 0 ? (longest + draw.micro_batch - 1) / draw.micro_batch
                            : draw.decodes()     ? 1
                                                 : std::min(longest, layout.pp);
  const bool equal_parts = draw.batch % (layout.dp * micro_batches * parts) == 0;
  const bool equal_slices = draw.batch % (layout.dp * micro_batches * parts * layout.tp) == 0;

  Sweep sweep{.layers = std::move(layers), .drafted = drafted};
  sweep.tokens = drafted > 0 ? 1 : draw.tokens + draw.draft_depth;
  sweep.cached = draw.context + draw.tokens + draw.draft_depth - sweep.tokens;
  sweep.sequences = replicas_step_together(layout) ? longest * layout.dp : draw.batch;
  sweep.passes = micro_batches * parts;
  sweep.divides = draw.tokens % (2 * layout.cp * layout.tp * parts) == 0 && draw.context % layout.cp == 0;
  sweep.stretches = draw.decodes() || equal_parts ? 1 : parts;

  // In decode each rank of cp has all the new tokens, and in prefill each runs the head on the last ones.
  const double slices = sweep.passes * layout.dp * layout.cp * (layout.tp - 1);
  const double rows = sweep.sequences * sweep.tokens * (draw.decodes() ? layout.cp : 1);
  const double padding = draw.decodes()  ? (equal_slices ? 0 : slices)
                         : sweep.divides ? 0
                                         : slices + sweep.sequences * sweep.stretches * (layout.cp - 1);
  sweep.rows = {rows, rows + padding};
  const double last = sweep.sequences * layout.cp * (draw.decodes() ? sweep.tokens : 1);
  sweep.head_rows = draw.trains() ? sweep.rows : Range{last, last + (equal_slices ? 0 : slices)};

  // Experts get no padded sequence, but of several groups of them the fullest stands for all.
  const double real = draw.batch / sweep.sequences;
  const bool is_one_group = layout.ep * layout.moe_tp == layout.stage_ranks();
  sweep.routed_rows = {rows * real, is_one_group && real < 1 ? sweep.rows.most * real + sweep.passes : sweep.rows.most};
  return sweep;
}

}  // namespace

std::vector<Sweep> sweeps_of(const Draw& draw) {
  std::vector<Sweep> sweeps{sweep_of(draw, draw.model.layers, 0)};
  for (int token = 1; token <= draw.draft_depth && draw.draft_layers > 0; ++token)
    sweeps.push_back(sweep_of(draw, std::vector(draw.draft_layers, draw.model.layers.back()), token));
  return sweeps;
}

bool dispatches(const Layout& layout) {
  return layout.ep > 1 && (layout.sequence_parallel || layout.ep * layout.moe_tp > layout.tp);
}

}  // namespace streamsim::testing::laws
