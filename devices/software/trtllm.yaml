# The times and speeds are fitted to published serving runs; see docs/accuracy.md.
name: trtllm
description: TensorRT-LLM
kernels: trtllm
int4_expert_kernels: sglang  # its own weight-only kernel has no measurement
attention: fused
fusion: basic
all_reduce: custom
overlap: none
cuda_graphs: decode
kernel_launch_time: 20 us
host_time: 0.18 ms
sequence_time: 7 us
collective_speed: 0.8
pointwise_passes: 1.25
max_batch: 2048
max_batch_tokens: 8192
memory_fraction: 0.9
preempts: false
frontend_time: 3 ms
request_time: 10 ms
schedules_ahead: true
scheduler_time: 2 ms
pads_batches: true
chunked_prefill: false
prefix_block: 32
