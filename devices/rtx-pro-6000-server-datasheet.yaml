# Figures are for one GPU: dense peaks, and link rates in one direction.
# Matrix peaks and the capacity are those of AIConfigurator's systems/rtx_pro_6000_server.yaml at commit 095f58a5.
# Weak: the rest, from public notes that cite NVIDIA's data sheet. They give 1,792 GB/s, which AIConfigurator has, to
# the workstation card.
# The latencies and the network are assumptions.
description: NVIDIA RTX PRO 6000 Blackwell Server Edition, 96 GB, on PCIe
matrix: {bf16: 467.8 TFLOP/s, fp8: 935.6 TFLOP/s, int8: 935.6 TOP/s, fp4: 1871 TFLOP/s}
vector: {fp32: 120 TFLOP/s}
memory: {capacity: 95.6 GiB, bandwidth: 1597 GB/s, l2: 128 MiB}
sms: 188
interconnect:
  - {devices: 8, bandwidth: 64 GB/s, latency: 1 us}  # PCIe
  - {bandwidth: 400 Gb/s, latency: 5 us}
