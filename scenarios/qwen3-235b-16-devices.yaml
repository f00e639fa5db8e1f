# Attention runs as eight replicas of two ranks, and the 128 experts are spread over both nodes.
name: Qwen3-235B prefill on 16 devices
cluster: {device: h100-sxm, devices: 16}
model: qwen3-235b-a22b
workload: {phase: prefill, batch: 16, tokens: 4096}
parallel: {tp: 2, ep: 16}
