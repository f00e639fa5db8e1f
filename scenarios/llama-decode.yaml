# Decode is bound by reading the weights and the cache. Each part of a split batch reads the weights again, which
# costs more than the small all-reduces that it hides: `compare` keeps one stream, and gains only from fused kernels.
name: Llama-3.1-70B decode on one node
cluster: {device: h100-sxm}
model: llama-3.1-70b
workload: {phase: decode, batch: 64, context: 4096}
parallel: {tp: 8}
