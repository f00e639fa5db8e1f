# A tensor-parallel layer is a chain, so its all-reduces are exposed on one stream. `compare` splits the batch, and
# one part computes while the other communicates.
name: Qwen3-32B prefill on one node
cluster: {device: h100-sxm}
model: qwen3-32b
workload: {phase: prefill, batch: 4, tokens: 4096}
parallel: {tp: 8}
