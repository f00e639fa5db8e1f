name: pytorch
description: PyTorch with its own distributed training
attention: fused
fused_activation: false
all_reduce: nccl
overlap: [gradient_buckets, prefetch]
gradients: bf16
host_time: 0 ms
sustained_clock: 1
sustained_clock_fp8: 1
attention_speed: 1
pointwise_passes: 1
