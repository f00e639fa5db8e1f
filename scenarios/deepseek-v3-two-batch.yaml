# For `compare`: one half of the batch computes while the other is dispatched to its experts, or combined.
name: DeepSeek-V3 prefill with two-batch overlap
cluster: {device: h100-sxm}
model: deepseek-v3
software: sglang
workload: {phase: prefill, batch: 128, tokens: 4096}
parallel: {dp: 32, ep: 32}
schedule: {overlap: [split_batch]}
