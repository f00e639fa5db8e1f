#pragma once

// A software profile: what one stack, such as vLLM or Megatron-LM, does differently from another.

#include <string>
#include <vector>

#include "cost/host.h"
#include "graph/passes/fusion_mode.h"
#include "graph/sizes.h"
#include "hardware/device.h"
#include "schedule/schedule_spec.h"

namespace streamsim {

// What carries tokens to their experts and back.
enum class Dispatcher : std::uint8_t { nccl, deepep, hybrid_ep };
constexpr std::array<std::string_view, 3> dispatcher_names{"nccl", "deepep", "hybrid_ep"};

// The program whose command line starts a scenario.
enum class Launcher : std::uint8_t { none, vllm, sglang, trtllm, megatron };
constexpr std::array<std::string_view, 5> launcher_names{"none", "vllm", "sglang", "trtllm", "megatron"};

// What a server's memory fraction is a share of, and is for.
enum class MemoryRule : std::uint8_t { free, total, weights_and_cache };
constexpr std::array<std::string_view, 3> memory_rule_names{"free", "total", "weights_and_cache"};

// Of a step, for each dp rank.
struct BatchLimits {
  std::int64_t max_batch = 256;
  std::int64_t max_batch_tokens = 8192;
};

// Lower limits on some devices.
struct SmallDevices {
  Bytes below;
  std::string named;
  std::optional<std::int64_t> max_batch;
  std::optional<std::int64_t> max_batch_tokens;
};

// What differs between stacks. The defaults are the measured kernels as they are, with no host.
struct Software {
  std::string name;
  std::string description;
  Launcher launcher = Launcher::none;
  std::optional<double> run_error;  // the mean error that the profile adds to that of the kernels
  bool fused_attention = true;
  Fusion fusion = Fusion::none;
  bool keeps_activation = true;  // of a gated MLP, for the backward pass, which else works it out again
  bool packs_gradients = true;   // else they are views of their bucket
  Backend all_reduce = Backend::nccl;
  std::optional<Dispatcher> dispatcher;
  std::vector<Rewrite> overlap;
  DType gradients = DType::fp32;  // as they are accumulated and reduced

  // The ideal estimator leaves these out.
  std::string kernels;              // the stack whose kernels it runs; empty for the device's own calibration
  std::string int4_expert_kernels;  // another stack, where a checkpoint is not served by the kernel that was measured
  CudaGraphs cuda_graphs = CudaGraphs::decode;
  Time kernel_launch_time;               // of the host, for each kernel that is in no CUDA graph
  Time host_time;                        // of a step
  double collective_speed = 1;           // against nccl-tests, whose ranks arrive together
  double attention_speed = 1;            // of its fused attention, against the measured kernels
  double pointwise_passes = 1;           // how many times the least traffic its pointwise kernels move
  std::optional<double> replica_speed;   // in place of collective_speed, for data parallelism
  std::optional<double> dispatch_speed;  // and for DeepEP and HybridEP
  Time routing_time;                     // of the host, for each pass through a layer of experts in training
  Time readback_time;                    // of the device, idle in each forward pass through one
  Time sequence_time;                    // of the host, for each sequence in a step of inference
  Time launch_time;                      // of the host, for each layer of an inference step that is not one CUDA graph
  Time scheduler_time;                   // of the host, to prepare a step while the one before runs
  std::optional<std::int64_t> piecewise_tokens;  // of the largest piecewise CUDA graph
  Time frontend_time;                            // of the API server, which takes one request at a time
  Time request_time;                             // between the client and the scheduler

  // How it serves, unless the scenario says otherwise.
  std::int64_t max_batch = 256;
  std::int64_t max_batch_tokens = 8192;
  std::vector<SmallDevices> small_devices;
  std::optional<double> memory_fraction;
  MemoryRule memory_rule = MemoryRule::free;
  std::optional<Bytes> runtime_memory;  // outside the framework's allocator
  Bytes group_memory;                   // more of that, where ranks communicate
  Bytes sampler_memory;                 // for each word of the vocabulary and sequence of the largest batch
  bool preempts = true;                 // else a request waits until there is room for its whole output
  double reserved_output = 0;           // the share of the outputs to come that admission keeps room for
  bool prompts_first = false;
  bool chunked_prefill = true;
  bool schedules_ahead = false;
  bool pads_batches = false;
  std::int64_t prefix_block = 16;

  BatchLimits limits_on(const Device& device) const;
};

}  // namespace streamsim
