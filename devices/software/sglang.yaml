# The times and speeds are fitted to published serving runs; see docs/accuracy.md.
name: sglang
description: SGLang
launcher: sglang
kernels: sglang
attention: fused
fusion: basic
all_reduce: custom
overlap: none
cuda_graphs: decode
kernel_launch_time: 21 us
host_time: 0.15 ms
sequence_time: 27 us
collective_speed: 1
max_batch: 2048
max_batch_tokens: 16384
preempts: true
frontend_time: 2.9 ms
request_time: 18 ms
schedules_ahead: true
scheduler_time: 2 ms
pads_batches: true
memory_rule: weights_and_cache
prompts_first: true
reserved_output: 0.1
prefix_block: 1
small_devices:
  - {below: 160 GiB, max_batch_tokens: 8192}
  - {below: 60 GiB, max_batch_tokens: 4096}
  - {below: 35 GiB, max_batch_tokens: 2048}
