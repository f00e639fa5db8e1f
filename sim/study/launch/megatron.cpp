#include <algorithm>

#include "frontends/model/parallel/layout.h"
#include "study/launch/launchers.h"

namespace streamsim::launch {
namespace {

// An uneven split is spelt out: E is the embedding, t a layer and L the loss, with a bar between chunks.
void add_pipeline(const ModelStep& step, Command& command, Script& script) {
  const ParallelSpec& parallel = step.parallel;
  command.set("--pipeline-model-parallel-size", parallel.pp);
  if (parallel.pp == 1) return;
  script.lacks(parallel.pipeline != Pipeline::one_f_one_b,
               fmt::format("the {} pipeline, for which 1f1b runs", spelled(parallel.pipeline, pipeline_names)));
  const std::vector<int> bounds = stage_bounds(step, parallel.pp * parallel.vpp);
  Words chunks;
  for (std::size_t chunk = 1; chunk < bounds.size(); ++chunk) {
    const int layers = bounds[chunk] - bounds[chunk - 1];
    chunks.push_back(layers == 0 ? "" : fmt::format("t*{}", layers));
  }
  if (std::ranges::count(chunks, chunks.front()) == std::ssize(chunks))
    command.set_above_one("--num-virtual-stages-per-pipeline-rank", parallel.vpp);
  else
    command.set("--pipeline-model-parallel-layout", "E" + join(chunks, "|") + "L");
}

void add_megatron_layout(const ModelStep& step, Command& command, Script& script) {
  const ParallelSpec& parallel = step.parallel;
  command.set("--tensor-model-parallel-size", parallel.tp);
  // It trains experts under tp only with sequence parallelism.
  const bool must_split = step.model.has(FeedForward::experts);
  const bool splits_sequences = parallel.tp > 1 && (parallel.sequence_parallel || must_split);
  command.add_if(splits_sequences, "--sequence-parallel");
  script.lacks(splits_sequences && !parallel.sequence_parallel, "experts under tp without sequence_parallel");
  if (splits_sequences || parallel.tp == 1) {
    const bool has_chunks = script.takes(Rewrite::chunks);
    const bool overlaps = script.takes(Rewrite::fused_collectives) || has_chunks;
    command.add_if(overlaps && splits_sequences, "--tp-comm-overlap");
  }
  add_pipeline(step, command, script);
  command.set_above_one("--context-parallel-size", parallel.cp);
  command.add_if(parallel.cp > 1 && parallel.cp_exchange == CpExchange::all_to_all, "--cp-comm-type a2a");
  // Megatron takes that order only where the experts have the same replicas as attention.
  const bool has_same_replicas = parallel.pp == 1 || !step.model.has(FeedForward::experts) ||
                                 parallel.ep * parallel.moe_tp == parallel.tp * parallel.cp;
  const bool has_stages_inside =
      has_same_replicas && parallel.order == RankOrder{Dimension::tp, Dimension::cp, Dimension::pp, Dimension::dp};
  command.add_if(has_stages_inside, "--use-tp-pp-dp-mapping");
  script.lacks(!has_stages_inside && parallel.order != usual_order, "the order of ranks");
}

void add_megatron_experts(const ModelStep& step, Command& command, Script& script) {
  const ParallelSpec& parallel = step.parallel;
  command.set("--expert-model-parallel-size", parallel.ep);
  command.set("--expert-tensor-parallel-size", parallel.moe_tp);
  command.add("--moe-grouped-gemm --moe-permute-fusion --moe-token-dispatcher-type");
  const Dispatcher dispatcher = step.software.dispatcher.value_or(Dispatcher::nccl);
  if (dispatcher == Dispatcher::nccl || parallel.ep == 1)
    command.add("alltoall");
  else
    command.set("flex --moe-flex-dispatcher-backend", dispatcher == Dispatcher::deepep ? "deepep" : "hybridep");
  // It pairs passes only around experts, and in a pipeline only where that is interleaved.
  if (parallel.ep == 1 || (parallel.pp > 1 && parallel.vpp == 1) || !script.takes(Rewrite::paired_passes)) return;
  command.add("--overlap-moe-expert-parallel-comm");
  command.add_if(script.takes(Rewrite::weight_gradients), "--delay-wgrad-compute");
}

void add_sharding(const ParallelSpec& parallel, Command& command, Script& script) {
  const bool shards = parallel.sharding != Sharding::none;
  command.add_if(shards, "--use-distributed-optimizer");
  if (parallel.sharding >= Sharding::zero2)
    command.set(
        "--use-megatron-fsdp --ckpt-format fsdp_dtensor --no-gradient-accumulation-fusion "
        "--data-parallel-sharding-strategy",
        parallel.sharding == Sharding::fsdp ? "optim_grads_params" : "optim_grads");
  command.set_above_one("--num-distributed-optimizer-instances",
                        parallel.dp / parallel.shard_group.value_or(parallel.dp));
  const bool has_buckets = script.takes(Rewrite::gradient_buckets);
  command.add_if(has_buckets, "--overlap-grad-reduce");
  // It overlaps the gathers only together with the reductions.
  if (has_buckets || !shards) command.add_if(script.takes(Rewrite::prefetch) && shards, "--overlap-param-gather");
}

// Megatron refuses a part that the model lacks.
void add_recomputation(const ModelStep& step, Command& command) {
  constexpr std::array modules{"core_attn", "layernorm", "moe_act", "mla_up_proj", "mlp", "moe", "shared_experts"};
  const bool experts = step.model.has(FeedForward::experts);
  const bool shared =
      std::ranges::any_of(step.model.kinds, [](const Layer& kind) { return kind.experts.shared_ffn > 0; });
  const std::array has{true, true, experts, step.model.has(Mixer::latent), true, experts, shared};
  Words wanted;
  for (std::size_t part = 0; part < modules.size(); ++part)
    if (has.at(part) && step.workload.recomputes(static_cast<LayerPart>(part))) wanted.emplace_back(modules.at(part));
  command.add_if(!wanted.empty(), "--recompute-granularity selective --recompute-modules " + join(wanted, " "));
  command.add_if(step.workload.recompute == Recompute::full,
                 "--recompute-granularity full --recompute-method uniform --recompute-num-layers 1");
}

}  // namespace

void launch_megatron(const Setup& setup, const ModelStep& step, Script& script) {
  const Nodes nodes(setup.cluster.device, step.parallel.devices());
  // One queue keeps tp's collectives ahead of the kernels beside them. FSDP needs several.
  const bool has_one_queue = step.parallel.tp * step.parallel.cp > 1 && step.parallel.sharding < Sharding::zero2;
  Command command{has_one_queue ? "CUDA_DEVICE_MAX_CONNECTIONS=1 torchrun" : "torchrun"};
  command.set("--nproc_per_node", nodes.devices_each);
  if (nodes.count > 1) command.set(R"(--node_rank "$NODE_RANK" --master_addr "$MASTER_ADDR" --nnodes)", nodes.count);
  command.add(R"(pretrain_gpt.py "${MODEL_ARGS[@]}")");
  add_megatron_layout(step, command, script);
  const bool has_experts = step.model.has(FeedForward::experts);
  if (has_experts) add_megatron_experts(step, command, script);
  add_sharding(step.parallel, command, script);
  command.set("--seq-length", step.workload.tokens);
  command.set("--micro-batch-size", step.workload.micro_batch.value_or(1));
  command.set("--global-batch-size", step.workload.batch);
  add_recomputation(step, command);
  script.lacks(!has_experts && step.workload.recomputes(LayerPart::activations), "recomputed activations of MLPs");
  const DType base = step.precision.base();
  command.add_if(base != DType::fp32, fmt::format("--{}", name_of(base)));
  command.add_if(step.precision.weights == DType::fp8, "--fp8-format hybrid");
  command.add_if(base == DType::bf16 && step.software.gradients == DType::bf16, "--grad-reduce-in-bf16");
  command.add_if(!step.software.fused_attention, "--attention-backend unfused");
  script.lacks(step.software.cuda_graphs >= CudaGraphs::piecewise, "CUDA graphs");
  script.comment(fmt::format("On {}. MODEL_ARGS holds the model, the data and the optimiser.",
                             nodes.count == 1 ? "one node" : fmt::format("each of {} nodes", nodes.count)));
  script.add(command);
}

}  // namespace streamsim::launch
