#include "frontends/model/software_timing.h"

#include "frontends/common/read_cluster.h"

namespace streamsim {
namespace {

HostModel::Eager eager_under(CudaGraphs graphs, std::optional<Phase> phase) {
  if (graphs == CudaGraphs::all || (graphs != CudaGraphs::none && phase == Phase::decode))
    return HostModel::Eager::none;
  return graphs == CudaGraphs::piecewise && phase == Phase::prefill ? HostModel::Eager::attention
                                                                    : HostModel::Eager::all;
}

}  // namespace

SoftwareTiming software_timing(const Software& software, std::optional<Phase> phase, std::int64_t tokens) {
  const bool is_too_large =
      software.cuda_graphs == CudaGraphs::piecewise && tokens > software.piecewise_tokens.value_or(tokens);
  return {.collective_speed = software.collective_speed,
          .replica_speed = software.replica_speed.value_or(software.collective_speed),
          .dispatch_speed = software.dispatch_speed.value_or(software.collective_speed),
          .attention_speed = software.attention_speed,
          .pointwise_passes = software.pointwise_passes,
          .host = {.eager = eager_under(is_too_large ? CudaGraphs::decode : software.cuda_graphs, phase),
                   .per_launch = software.kernel_launch_time,
                   .per_eager_layer = phase == Phase::train ? Time{} : software.launch_time,
                   .per_routing = phase == Phase::train ? software.routing_time : Time{},
                   .per_readback = software.readback_time,
                   .per_step = software.host_time,
                   .per_sequence = software.sequence_time},
          .runs_steps = phase.has_value(),
          .stack = {.name = software.kernels,
                    .int4_experts = phase ? software.int4_expert_kernels : "",
                    .pooled = software.kernels.empty() ? nullptr : &pooled_stacks(),
                    .runs_a_model = phase.has_value()},
          .run_error = software.run_error.value_or(0)};
}

}  // namespace streamsim
