#pragma once

// A software profile: what one stack, such as vLLM or Megatron-LM, does differently from another.

#include <string>
#include <vector>

#include "cost/host.h"
#include "graph/passes/fusion_mode.h"
#include "graph/sizes.h"
#include "schedule/schedule_spec.h"

namespace streamsim {

// What carries tokens to their experts and back.
enum class Dispatcher : std::uint8_t { nccl, deepep, hybrid_ep };
constexpr std::array<std::string_view, 3> dispatcher_names{"nccl", "deepep", "hybrid_ep"};

// What differs between stacks. The defaults are the measured kernels as they are, with no host.
struct Software {
  std::string name;
  std::string description;
  bool fused_attention = true;
  Fusion fusion = Fusion::none;
  bool keeps_activation = true;  // of a gated MLP, for the backward pass, which else works it out again
  Backend all_reduce = Backend::nccl;
  std::optional<Dispatcher> dispatcher;
  std::vector<Rewrite> overlap;
  DType gradients = DType::fp32;  // as they are accumulated and reduced

  // The ideal estimator leaves these out.
  std::string kernels;              // the stack whose kernels it runs; empty for the device's own calibration
  std::string int4_expert_kernels;  // another stack, where a checkpoint is not served by the kernel that was measured
  CudaGraphs cuda_graphs = CudaGraphs::decode;
  Time kernel_launch_time;      // of the host, for each kernel that is in no CUDA graph
  Time host_time;               // of a step
  double collective_speed = 1;  // against nccl-tests, whose ranks arrive together
  double attention_speed = 1;   // of its fused attention, against the measured kernels
  double pointwise_passes = 1;  // how many times the least traffic its pointwise kernels move
  Time sequence_time;           // of the host, for each sequence in a step of inference
  Time launch_time;             // of the host, for each layer of an inference step that is not one CUDA graph
  Time request_time;            // between the client and the scheduler

  // How it serves, unless the scenario says otherwise.
  std::int64_t max_batch = 256;
  std::int64_t max_batch_tokens = 8192;
  double memory_fraction = 0.9;
  bool preempts = true;  // else a request waits until there is room for its whole output
};

}  // namespace streamsim
