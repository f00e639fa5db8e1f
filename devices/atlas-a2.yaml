# Uncalibrated: a data sheet, with the efficiencies of a typical NVIDIA GPU.
# Figures are those commonly quoted for the top Ascend 910B part. None was checked against a source, and the parts
# differ, so check them against your own before you rely on them.
name: atlas-a2
description: One NPU of a Huawei Ascend Atlas 800T A2 node, 64 GB (uncalibrated)
matrix: {bf16: 376 TFLOP/s, int8: 752 TOP/s}
vector: {fp32: 11 TFLOP/s, fp16: 22 TFLOP/s}
memory: {capacity: 64 GiB, bandwidth: 1600 GB/s, l2: 192 MiB}
sms: 24
interconnect:
  - {devices: 8, bandwidth: 196 GB/s, latency: 2 us, topology: mesh}  # seven HCCS links of 28 GB/s
  - {bandwidth: 200 Gb/s, latency: 5 us}
