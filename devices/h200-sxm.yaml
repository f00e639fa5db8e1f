# An H100 with more and faster memory, as in AIConfigurator's systems/h200_sxm.yaml at commit 095f58a5.
# It has no measurements of its own: the H100's fit is in shares of the data sheet, and carries over.
extends: h100-sxm
name: h200-sxm
description: NVIDIA H200 SXM, 141 GB
memory: {capacity: 141 GiB, bandwidth: 4800 GB/s}
