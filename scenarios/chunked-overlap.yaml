# With the batch kept whole, overlap must come from within each matmul and its all-reduce: in chunks, or fused.
name: Chunks against fused collectives
cluster: {device: h100-sxm}
model: llama-3.1-70b
workload: {phase: prefill, batch: 1, tokens: 8192}
parallel: {tp: 8}
schedule:
  overlap: [chunks, fused_collectives]
