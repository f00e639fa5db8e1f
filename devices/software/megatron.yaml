# The speeds and the times of the host are fitted to published training runs; see docs/accuracy.md.
name: megatron
description: Megatron-LM with Transformer Engine's kernels
launcher: megatron
attention: fused
fusion: basic
keeps_activation: false
packs_gradients: false
all_reduce: nccl
dispatcher: nccl
overlap: [gradient_buckets, prefetch]
gradients: fp32
cuda_graphs: none
kernel_launch_time: 70 us
routing_time: 1.5 ms
readback_time: 0.8 ms
host_time: 0 ms
collective_speed: 0.71
replica_speed: 0.95
dispatch_speed: 0.9
attention_speed: 1.22
pointwise_passes: 1.6
