# A cloud's network in place of InfiniBand, with 200 Gb/s for each GPU. Its start is fitted to the smallest messages
# of a two-node nccl-tests run in GoogleCloudPlatform/cluster-toolkit (1047080).
extends: h100-sxm
name: h100-sxm-gcp-a3mega
description: NVIDIA H100 SXM, 80 GB, in Google Cloud A3 Mega instances
interconnect:
  - {devices: 8, bandwidth: 450 GB/s, latency: 1 us}  # NVLink
  - {bandwidth: 200 Gb/s, latency: 5 us}
calibration:
  collective: {network_start: 64 us}
