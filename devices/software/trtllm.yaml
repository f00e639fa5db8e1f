# The times and speeds are fitted to published serving runs; see docs/accuracy.md.
name: trtllm
description: TensorRT-LLM
launcher: trtllm
kernels: trtllm
int4_expert_kernels: sglang  # its own weight-only kernel has no measurement
attention: fused
fusion: basic
all_reduce: custom
overlap: none
cuda_graphs: decode
kernel_launch_time: 44 us
host_time: 0.2 ms
sequence_time: 5.7 us
collective_speed: 0.69
pointwise_passes: 1
max_batch: 2048
max_batch_tokens: 8192
memory_fraction: 0.9
preempts: false
frontend_time: 4.1 ms
request_time: 11 ms
schedules_ahead: true
scheduler_time: 2 ms
pads_batches: true
chunked_prefill: false
prefix_block: 32
