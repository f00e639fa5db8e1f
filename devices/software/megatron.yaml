name: megatron
description: Megatron-LM with Transformer Engine's kernels
attention: fused
fused_activation: true
all_reduce: nccl
overlap: [gradient_buckets, prefetch]
gradients: fp32
host_time: 0 ms
sustained_clock: 1
sustained_clock_fp8: 1
attention_speed: 1
pointwise_passes: 1
