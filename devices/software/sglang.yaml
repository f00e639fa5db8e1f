# The times and speeds are fitted to published serving runs; see docs/accuracy.md.
name: sglang
description: SGLang
kernels: sglang
attention: fused
fusion: basic
all_reduce: custom
overlap: none
cuda_graphs: decode
kernel_launch_time: 20 us
host_time: 0.1 ms
sequence_time: 5 us
collective_speed: 0.9
max_batch: 2048
max_batch_tokens: 8192
memory_fraction: 0.9
preempts: true
