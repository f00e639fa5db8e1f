# An H100 with more and faster memory, as in AIConfigurator's systems/h200_sxm.yaml at commit 095f58a5. The capacity is
# what CUDA reports, in public out-of-memory messages. The H100's calibration is in shares of the data sheet, and carries over.
extends: h100-sxm
name: h200-sxm
description: NVIDIA H200 SXM, 141 GB
memory: {capacity: 139.8 GiB, bandwidth: 4800 GB/s}
