# The three speeds are fitted to published training runs; see docs/accuracy.md.
name: megatron
description: Megatron-LM with Transformer Engine's kernels
attention: fused
fusion: basic
keeps_activation: false
all_reduce: nccl
overlap: [gradient_buckets, prefetch]
gradients: fp32
cuda_graphs: none
kernel_launch_time: 14 us
host_time: 0 ms
collective_speed: 0.71
attention_speed: 1.22
pointwise_passes: 1.6
