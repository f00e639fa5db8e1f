name: Llama-3.1-70B decode across devices, layouts and batches
cluster: {device: h100-sxm}
model: llama-3.1-70b
workload: {phase: decode, batch: 1, context: 4096}
parallel: {tp: 8}
sweep:
  cluster.device: [h100-sxm, h200-sxm]
  parallel.tp: [2, 4, 8]
  workload.batch: [1, 16, 128]
