# Uncalibrated: a data sheet, with the efficiencies of a typical NVIDIA GPU.
# Peaks, memory and links are those of the top Ascend 910B part in Ascend/msmodeling (84fec85, tensor_cast/device.py),
# which also lists parts of 313 and 280 TFLOP/s in fp16. Not checked against a source: the core count and the L2 size.
name: atlas-a2
description: One NPU of a Huawei Ascend Atlas 800T A2 node, 64 GB (uncalibrated)
matrix: {bf16: 353.9 TFLOP/s, fp16: 376 TFLOP/s, fp32: 99.5 TFLOP/s, int8: 752 TOP/s}
vector: {fp32: 11 TFLOP/s, fp16: 22 TFLOP/s, bf16: 22 TFLOP/s}
memory: {capacity: 64 GiB, bandwidth: 1600 GB/s, l2: 192 MiB}
sms: 24
interconnect:
  - {devices: 8, bandwidth: 196 GB/s, latency: 2 us, topology: mesh}  # seven HCCS links of 28 GB/s
  - {bandwidth: 200 Gb/s, latency: 5 us}
