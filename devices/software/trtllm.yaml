# The times and speeds are fitted to published serving runs; see docs/accuracy.md.
name: trtllm
description: TensorRT-LLM
attention: fused
fusion: basic
all_reduce: custom
overlap: none
host_time: 0.18 ms
sequence_time: 7 us
launch_time: 850 us
collective_speed: 0.8
pointwise_passes: 1.25
max_batch: 2048
max_batch_tokens: 8192
memory_fraction: 0.9
preempts: false
