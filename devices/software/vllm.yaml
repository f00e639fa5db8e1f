# The times and speeds are fitted to published serving runs; see docs/accuracy.md.
name: vllm
description: vLLM
launcher: vllm
kernels: vllm
int4_expert_kernels: sglang  # both serve with Marlin; vLLM's own measurement is of a slower fallback
attention: fused
fusion: basic
all_reduce: custom
overlap: none
cuda_graphs: piecewise
kernel_launch_time: 20 us
host_time: 0.45 ms
sequence_time: 7.5 us
collective_speed: 0.78
pointwise_passes: 1
max_batch: 1024
max_batch_tokens: 8192
memory_fraction: 0.9
preempts: true
frontend_time: 6 ms
request_time: 15 ms
schedules_ahead: true
scheduler_time: 2 ms
pads_batches: true
piecewise_tokens: 512
memory_rule: total
runtime_memory: 0.25 GiB
group_memory: 1.85 GiB
sampler_memory: 15 B
prefix_block: 16
small_devices:
  - {below: 70 GiB, named: a100, max_batch: 256, max_batch_tokens: 2048}
