# The times and speeds are fitted to published serving runs; see docs/accuracy.md.
name: vllm
description: vLLM
attention: fused
fusion: basic
all_reduce: custom
overlap: none
host_time: 0.7 ms
sequence_time: 2 us
launch_time: 500 us
collective_speed: 0.8
pointwise_passes: 2.5
max_batch: 1024
max_batch_tokens: 8192
memory_fraction: 0.9
preempts: true
