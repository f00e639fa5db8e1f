# The three speeds are fitted to published training runs; see docs/accuracy.md.
name: pytorch
description: PyTorch with its own distributed training
attention: fused
fusion: none
all_reduce: nccl
overlap: [gradient_buckets, prefetch]
gradients: bf16
cuda_graphs: none
kernel_launch_time: 14 us
host_time: 0 ms
collective_speed: 0.71
attention_speed: 0.68
pointwise_passes: 2.9
