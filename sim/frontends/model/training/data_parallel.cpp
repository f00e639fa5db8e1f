#include "frontends/model/training/data_parallel.h"

#include <numeric>

namespace streamsim {
namespace {

// Parameters that have the same replicas, which are `shards` ranks that share them out, `copies` times over.
struct Replicated {
  std::string prefix;
  std::int64_t count;
  Group shards;
  Group copies;

  std::int64_t own() const { return ceil_div(count, shards.size); }
};

std::array<Replicated, 2> replicated(const Parameters& parameters, const ParallelSpec& parallel) {
  const int sharing =
      parallel.sharding == Sharding::none ? 1 : parallel.shard_group.value_or(parallel.dp) * parallel.cp * parallel.tp;
  const auto of = [&](std::string prefix, std::int64_t count, int holders) {
    const int replicas = parallel.stage_ranks() / holders;
    const int shards = std::gcd(replicas, std::max(1, sharing / holders));
    return Replicated{std::move(prefix),
                      count,
                      {shards, holders, Channel::data},
                      {replicas / shards, holders * shards, Channel::data}};
  };
  return {of("", parameters.dense, parallel.tp), of("expert_", parameters.routed, parallel.ep * parallel.moe_tp)};
}

Tensors exchange(BlockBuilder& block, Operator op, const Group& group, Bytes bytes, std::vector<TensorType> outputs) {
  op.placement = block.placements().in_groups(block.submesh(), group.size, group.stride);
  op.channel = group.channel;
  return block.add(std::move(op), {.sizes = Transfer{bytes}, .outputs = std::move(outputs)});
}

}  // namespace

DType gradient_dtype(const ModelStep& step) {
  return step.precision.base() == DType::bf16 ? step.software.gradients : step.precision.base();
}

int optimizer_numbers(const ModelStep& step) { return step.precision.base() == DType::fp32 ? 2 : 3; }

Parameters parameters_of(const Graph& block, bool holds_embedding) {
  Parameters parameters;
  for (const Buffer& buffer : block.buffers)
    if (buffer.storage == Storage::weight && (!holds_embedding || buffer.tag != BufferTag::tied_head))
      (buffer.tag == BufferTag::routed_experts ? parameters.routed : parameters.dense) += buffer.elements;
  return parameters;
}

void shard_weights(Graph& block, const ParallelSpec& parallel) {
  const auto kinds = replicated({}, parallel);
  for (Buffer& buffer : block.buffers)
    if (buffer.storage == Storage::weight)
      buffer.bytes = {
          ceil_div(buffer.bytes.count, kinds.at(buffer.tag == BufferTag::routed_experts ? 1 : 0).shards.size)};
}

Tensors gather_weights_block(BlockBuilder& block, const Parameters& parameters, LaunchOrder launch_order) {
  Tensors gathered;
  for (const Replicated& each : replicated(parameters, block.parallel())) {
    if (each.count == 0 || each.shards.size == 1) continue;
    const TensorType whole = TensorType::dense({each.count}, block.step().precision.base());
    gathered.push_back(
        exchange(block,
                 {.name = each.prefix + "weights_gather", .kind = OpKind::all_gather, .launch_order = launch_order},
                 each.shards, whole.bytes(), {block.parallel().sharding == Sharding::fsdp ? whole : TensorType{}})
            .front());
  }
  return gathered;
}

Tensors reduce_gradients_block(BlockBuilder& block, const Parameters& parameters, const Reduction& how) {
  const DType dtype = gradient_dtype(block.step());
  Tensors done;
  for (const Replicated& each : replicated(parameters, block.parallel())) {
    const bool scatters = each.shards.size > 1;
    const bool sums = how.across_shards && each.copies.size > 1;
    if (each.count == 0 || (!scatters && !sums)) continue;
    const TensorType whole = TensorType::dense({each.count}, dtype);
    const Bytes own = bytes_of(each.own(), dtype);
    Tensors last;
    const auto stage = [&](const std::string& name, OpKind kind) {
      return Operator{.name = each.prefix + name,
                      .kind = kind,
                      .inputs = last,
                      .launch_order = how.is_async ? LaunchOrder::waits : LaunchOrder::holds};
    };
    const auto copy = [&](const std::string& name, OpKind kind, Bytes bytes) {
      Operator op = stage(name, kind);
      if (kind == OpKind::unpack) op.launch_order = LaunchOrder::free;
      last = block.add(std::move(op), {.sizes = Work{bytes, bytes}, .outputs = {TensorType{}}});
    };
    if (how.is_packed) copy("gradients_pack", OpKind::pack, whole.bytes());
    // Where a rank keeps only its shard of the gradients, the whole of them needs room until it is scattered.
    const TensorType room = block.parallel().sharding >= Sharding::zero2 ? whole : TensorType{};
    if (scatters)
      last = {
          exchange(block, stage("gradients_scatter", OpKind::reduce_scatter), each.shards, whole.bytes(), {{}, room})
              .front()};
    if (sums) last = exchange(block, stage("gradients_reduce", OpKind::all_reduce), each.copies, own, {TensorType{}});
    if (how.is_packed) copy("gradients_unpack", OpKind::unpack, own);
    done.push_back(last.front());
  }
  return done;
}

Tensors sum_with_twin_block(BlockBuilder& block, const Parameters& parameters, const Submesh& twin) {
  const auto kinds = replicated(parameters, block.parallel());
  return block.add({.name = "gradients_reduce",
                    .kind = OpKind::all_reduce,
                    .placement = block.placements().between(block.submesh(), twin, Placement::Mode::together),
                    .channel = Channel::data,
                    .launch_order = LaunchOrder::holds},
                   {.sizes = Transfer{bytes_of(kinds[0].own() + kinds[1].own(), gradient_dtype(block.step()))},
                    .outputs = {TensorType{}}});
}

// Adam with fp32 moments and master weights, after a pass for the gradients' norm. It ends by clearing them.
Tensors optimizer_block(BlockBuilder& block, const Parameters& parameters) {
  constexpr double ops_for_a_parameter = 16;
  const ModelStep& step = block.step();
  const Sharding sharding = block.parallel().sharding;
  const auto kinds = replicated(parameters, block.parallel());
  const std::int64_t own = kinds[0].own() + kinds[1].own();
  const DType base = step.precision.base();
  const TensorId gradients = block.declare("gradients", {sharding >= Sharding::zero2 ? own : parameters.total()},
                                           gradient_dtype(step), Storage::gradient);
  const TensorId state = block.declare("optimizer", {optimizer_numbers(step), own}, DType::fp32, Storage::optimizer);
  Tensors inputs{gradients, state};
  Work work{.read = bytes_of(2 * own, gradient_dtype(step)),
            .write = bytes_of(own, base) + block.type(gradients).bytes(),
            .update = block.type(state).bytes()};
  if (is_narrow(step.precision.weights)) {
    // fp8 weights are made from a 16-bit copy, and kept transposed too.
    inputs.push_back(block.declare("wide_and_transposed", {3, sharding == Sharding::fsdp ? own : parameters.total()},
                                   DType::fp8, Storage::weight));
    work.update += block.type(inputs.back()).bytes().scaled(2.0 / 3);
  }
  work.vector_ops[DType::fp32] = ops_for_a_parameter * static_cast<double>(own);
  return block.add({.name = "optimizer", .kind = OpKind::optimizer, .inputs = inputs},
                   {.sizes = work, .outputs = {TensorType{}}});
}

}  // namespace streamsim
