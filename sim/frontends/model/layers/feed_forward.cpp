#include "frontends/model/layers/feed_forward.h"

#include <algorithm>
#include <cmath>

#include "cost/kernels/routing.h"
#include "frontends/model/layers/grouped_experts.h"
#include "frontends/model/layers/residual.h"

namespace streamsim {
namespace {

// The modules of an MLP.
struct Projections {
  Module gate = Module::gate;
  Module up = Module::up;
  Module down = Module::down;
};

TensorId mlp(BlockBuilder& block, const std::string& prefix, TensorId input, std::int64_t width,
             const Projections& modules) {
  const Layer& layer = block.layer();
  const std::size_t first = block.operator_count();
  TensorId hidden = 0;
  if (layer.gated_mlp) {
    const Tensors halves = block.linears(prefix + "gate_up", prefix + "gate_split", input,
                                         {{modules.gate, width}, {modules.up, width}}, layer.mlp_bias);
    const TensorId gate = block.apply(prefix + "activation", OpKind::silu, {halves[0]});
    block.last_operator().recomputed = !block.step().software.keeps_activation;
    hidden = block.apply(prefix + "gate_mul", OpKind::mul, {gate, halves[1]});
  } else {
    hidden = block.apply(prefix + "activation", OpKind::gelu,
                         {block.linear(prefix + "up", input, width, block.format(modules.up), layer.mlp_bias)});
  }
  block.recompute_from(block.operator_count() - (layer.gated_mlp ? 2 : 1), LayerPart::activations);
  if (modules.up == Module::shared_up) block.recompute_from(first, LayerPart::shared_experts);
  return block.linear(prefix + "down", hidden, block.model().hidden, block.format(modules.down), layer.mlp_bias);
}

TensorId shared_experts(BlockBuilder& block, TensorId input, int ranks) {
  const ExpertsSpec& experts = block.layer().experts;
  if (experts.own_norms) input = block.norm("shared_norm", input, block.model().hidden);
  const TensorId result = mlp(block, "shared_", input, ceil_div(experts.shared_ffn, ranks),
                              {Module::shared_gate, Module::shared_up, Module::shared_down});
  if (!experts.shared_gate) return result;
  return block.apply("shared_scale", OpKind::mul, {result, block.linear("shared_gate", input, 1, block.wide())});
}

// With norms of its own, the router has one too, and a scale for each expert that costs what a bias would.
TensorId router(BlockBuilder& block, TensorId input) {
  const ExpertsSpec& experts = block.layer().experts;
  if (experts.own_norms) input = block.norm("router_norm", input, block.model().hidden);
  const TensorId scores = block.linear("router", input, experts.count, block.wide(), experts.bias || experts.own_norms);
  return block.trains() ? route_tokens(block, scores) : scores;
}

// Of the rows that routed experts take and give.
std::int64_t routed_width(const BlockBuilder& block) {
  return block.layer().experts.latent > 0 ? block.layer().experts.latent : block.model().hidden;
}

// Into that width, or out of it. Every rank has the whole projection.
TensorId resized(BlockBuilder& block, const std::string& name, TensorId input, std::int64_t width) {
  if (block.layer().experts.latent == 0) return input;
  return block.linear(name, input, width, block.format(Module::expert_latent), block.layer().mlp_bias);
}

// Replicas with a shorter batch pad it for attention, but send the experts only their real tokens. `filled` is
// their share of the padded ones in the whole step, and so in each micro-batch or other part of it.
Experts routed_sizes(const BlockBuilder& block) {
  const ParallelSpec& parallel = block.parallel();
  const ExpertsSpec& experts = block.layer().experts;
  const Format format = block.format(Module::experts);
  const int ranks = parallel.ep * parallel.moe_tp;
  const std::int64_t batch = block.step().workload.batch;
  const std::int64_t replicas = ceil_div(ranks, parallel.tp * parallel.cp);
  const std::int64_t real = replicas * (batch / parallel.dp) + std::min(replicas, batch % parallel.dp);
  const double filled = replicas == 1 ? 1
                                      : block.step().workload.filled * static_cast<double>(real) /
                                            static_cast<double>(replicas * ceil_div(batch, parallel.dp));
  return {
      .tokens = std::max(replicas == 1 ? 1 : rows_for_group(block, 1),
                         checked_round(std::ceil(static_cast<double>(rows_for_group(block, ranks)) * filled - 1e-9))),
      .hidden = routed_width(block),
      .intermediate = experts.ffn,
      .experts = experts.count + parallel.redundant_experts,
      .top_k = experts.top_k,
      .moe_tp = parallel.moe_tp,
      .ep = parallel.ep,
      .dtype = format.activations,
      .weight_dtype = format.weights,
      .routing = block.step().workload.routing,
      .gated = block.layer().gated_mlp,
      .scale_bytes = format.scale_bytes_for_a_weight(routed_width(block)),
      .scale_group = format.kernel_scale_group(),
      .cold = true,
      .dispatched = dispatches_tokens(parallel),
      .redundant = parallel.redundant_experts};
}

// In inference they are one kernel, whose second output is the room that it needs for its sorted and inner rows.
TensorId routed_experts(BlockBuilder& block, Tensors inputs) {
  const Experts sizes = routed_sizes(block);
  const std::int64_t width = sizes.intermediate / sizes.moe_tp;
  const std::int64_t projections = sizes.gated ? 2 : 1;
  const std::int64_t rows = block.rows(inputs[0]);
  inputs.push_back(block.weight("routed", {sizes.experts / sizes.ep, projections + 1, sizes.hidden, width},
                                block.format(Module::experts), BufferTag::routed_experts));
  if (block.layer().experts.bias)
    inputs.push_back(block.weight("routed_bias", {sizes.experts / sizes.ep, projections * width + sizes.hidden},
                                  block.wide(), BufferTag::routed_experts));
  if (block.trains()) return grouped_experts(block, inputs, sizes);
  const TensorType scratch =
      block.activation(checked_round(std::ceil(busiest_load(sizes).rows)), sizes.hidden + projections * width);
  return block.apply("experts", OpKind::moe, inputs,
                     {.sizes = sizes, .outputs = {block.activation(rows, sizes.hidden), scratch}});
}

double chance_of_missing(double items, double in_domain, std::int64_t draws) {
  double chance = 1;
  for (std::int64_t i = 0; i < draws && chance > 0; ++i)
    chance *= std::max(0.0, 1 - in_domain / (items - static_cast<double>(i)));
  return chance;
}

struct Traffic {
  PlacementId placement;
  Backend backend;
  double rows_sent;  // as an all-to-all counts them
  std::int64_t rows_received;
};

Backend backend_of(const BlockBuilder& block) {
  const Dispatcher dispatcher = block.step().software.dispatcher.value_or(Dispatcher::nccl);
  if (dispatcher == Dispatcher::deepep) return block.decodes() ? Backend::deepep_low_latency : Backend::deepep;
  return dispatcher == Dispatcher::hybrid_ep ? Backend::hybrid_ep : Backend::nccl;
}

bool permutes_tokens(const BlockBuilder& block) { return block.step().software.dispatcher == Dispatcher::nccl; }

// A token crosses the slowest tier once for each domain that it is wanted in, and is passed on inside that. Plain
// all-to-alls and low-latency kernels pass nothing on, and send it once for each of its experts.
Traffic traffic_of(const BlockBuilder& block) {
  const ParallelSpec& parallel = block.parallel();
  const PlacementId placement = block.placements().in_groups(block.submesh(), parallel.ep, parallel.moe_tp);
  const Backend backend = backend_of(block);
  const auto& fan = block.placements()[placement].footprints().front().fan;
  int domains = 1;
  for (const int count : fan) domains = count > 1 ? count : domains;

  const Experts sizes = routed_sizes(block);
  const double mean_rows = static_cast<double>(sizes.tokens) * static_cast<double>(sizes.top_k) / parallel.ep;
  const double excess = sizes.routing.kind == Routing::balanced ? 0 : busiest_load(sizes).rows / mean_rows - 1;
  const auto own = static_cast<double>(rows_for_group(block, 1));
  const ExpertsSpec& experts = block.layer().experts;
  if (permutes_tokens(block) || backend == Backend::deepep_low_latency) {
    const double rows = own * static_cast<double>(experts.top_k) * (1 + excess);
    return {placement, backend, rows, checked_round(std::ceil(rows))};
  }
  const double received = std::min(own * domains_reached(experts, parallel.ep) * (1 + excess), own * parallel.ep);
  const double sent = own * domains_reached(experts, domains) * (1 + excess * domains / parallel.ep);
  return {placement, backend, std::min(sent, own * domains), checked_round(std::ceil(received))};
}

TensorId exchange(BlockBuilder& block, std::string name, Tensors inputs, const Traffic& traffic, std::int64_t rows) {
  const DType dtype = block.type(inputs[0]).dtype;
  const std::int64_t hidden = routed_width(block);
  const double copies = std::max(1.0, static_cast<double>(traffic.rows_received) / traffic.rows_sent);
  return block
      .add({.name = std::move(name),
            .kind = OpKind::all_to_all,
            .inputs = std::move(inputs),
            .placement = traffic.placement,
            .channel = Channel::expert},
           {.sizes = Transfer{bytes_of(hidden, dtype).scaled(traffic.rows_sent), traffic.backend, copies},
            .outputs = {TensorType::dense({rows, hidden}, dtype)}})
      .front();
}

// A plain all-to-all needs its rows in the order of their experts, so a kernel copies them into that and another back.
TensorId permuted(BlockBuilder& block, std::string name, TensorId input, std::int64_t rows) {
  if (!permutes_tokens(block)) return input;
  const TensorType result = TensorType::dense({rows, block.width(input)}, block.type(input).dtype);
  return block.apply(std::move(name), OpKind::copy, {input},
                     {.sizes = Work{block.type(input).bytes(), result.bytes()}, .outputs = {result}});
}

std::int64_t routed_rows(const BlockBuilder& block) {
  return checked_product(rows_for_group(block, 1), block.layer().experts.top_k);
}

}  // namespace

double domains_reached(const ExpertsSpec& experts, std::int64_t domains) {
  const auto count = static_cast<double>(experts.count);
  const auto groups = static_cast<double>(experts.groups);
  const auto shares = static_cast<double>(domains);
  const double open =
      std::min(shares, shares * (1 - chance_of_missing(groups, std::max(1.0, groups / shares), experts.top_groups)));
  const double candidates = count * static_cast<double>(experts.top_groups) / groups;
  return open * (1 - chance_of_missing(candidates, candidates / open, experts.top_k));
}

TensorId dense_mlp(BlockBuilder& block, TensorId input) {
  return mlp(block, "", input, block.layer().ffn / block.parallel().mlp_tp, {});
}

Tensors dense_block(BlockBuilder& block) {
  const int ranks = block.parallel().mlp_tp;
  const Entry entry = enter(block, "mlp");
  const TensorId input =
      gather_input(block, "mlp", block.quantised_for("mlp", entry.normed, {Module::gate, Module::up}), ranks);
  return {entry.residual, reduce_output(block, "mlp", dense_mlp(block, input), ranks)};
}

bool dispatches_tokens(const ParallelSpec& parallel) {
  return parallel.ep > 1 && (parallel.sequence_parallel || parallel.ep * parallel.moe_tp > parallel.tp);
}

Tensors local_experts_block(BlockBuilder& block) {
  const int ranks = block.parallel().ep * block.parallel().moe_tp;
  const Entry entry = enter(block, "moe");
  const TensorId input = gather_input(block, "moe", entry.normed, ranks);
  const TensorId choices = router(block, input);
  TensorId partial = routed_experts(block, {resized(block, "latent_in", input, routed_width(block)), choices});
  partial = resized(block, "latent_out", partial, block.model().hidden);
  if (block.layer().experts.own_norms)  // each branch must be whole for its norm
    return {entry.residual, reduce_output(block, "moe", partial, ranks),
            reduce_output(block, "shared", shared_experts(block, input, ranks), ranks)};
  if (block.layer().experts.shared_ffn > 0)
    partial = block.apply("shared_add", OpKind::add, {partial, shared_experts(block, input, ranks)});
  return {entry.residual, reduce_output(block, "moe", partial, ranks)};
}

// Shared experts are whole on each rank, and are written after the dispatch so that they can run beside it.
Tensors dispatch_block(BlockBuilder& block) {
  const Entry entry = enter(block, "moe");
  const TensorId own = gather_input(block, "moe", entry.normed, 1);
  const TensorId choices = router(block, own);
  const Traffic traffic = traffic_of(block);
  // Training narrows the rows where they arrive, as it needs them both ways round.
  const TensorId sent = block.quantised("dispatch", resized(block, "latent_in", own, routed_width(block)),
                                        block.trains() ? block.wide() : block.format(Module::experts));
  const TensorId in_order = permuted(block, "permute", sent, routed_rows(block));
  if (block.trains() && in_order != sent) block.last_operator().after = {choices};
  const TensorId received = exchange(block, "dispatch", {in_order, choices}, traffic, traffic.rows_received);
  const int ranks = block.parallel().moe_tp;
  Tensors outputs{entry.residual, block.collective("dispatch_gather", OpKind::all_gather, received,
                                                   {ranks, 1, Channel::expert}, traffic.rows_received * ranks)};
  if (block.layer().experts.shared_ffn > 0) outputs.push_back(shared_experts(block, own, 1));
  return outputs;
}

Tensors combine_block(BlockBuilder& block) {
  const Traffic traffic = traffic_of(block);
  Tensors outputs = block.carried();
  const TensorId results =
      block.collective("combine_reduce", OpKind::reduce_scatter, routed_experts(block, {outputs[1]}),
                       {block.parallel().moe_tp, 1, Channel::expert}, traffic.rows_received);
  outputs[1] = exchange(block, "combine", {results}, traffic,
                        permutes_tokens(block) ? routed_rows(block) : rows_for_group(block, 1));
  return outputs;
}

Tensors unpermute_block(BlockBuilder& block) {
  Tensors outputs = block.carried();
  outputs[1] = permuted(block, "unpermute", outputs[1], rows_for_group(block, 1));
  return outputs;
}

Tensors latent_out_block(BlockBuilder& block) {
  Tensors outputs = block.carried();
  outputs[1] = resized(block, "latent_out", outputs[1], block.model().hidden);
  return outputs;
}

Tensors branch_norms_block(BlockBuilder& block) {
  const Tensors& carried = block.carried();
  return {carried[0], block.norm("routed_post_norm", carried[1], block.model().hidden),
          block.norm("shared_post_norm", carried[2], block.model().hidden)};
}

Tensors regather_block(BlockBuilder& block) {
  const Tensors results(block.carried().begin() + 1, block.carried().end());
  const TensorId own = results.size() == 1 ? results[0] : block.apply("shared_add", OpKind::add, results);
  return {block.carried()[0], reduce_output(block, "moe", own, 1)};
}

}  // namespace streamsim
