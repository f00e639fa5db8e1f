# Four stages of five chunks each. Two ranks share each sequence, so that the first stage's activations fit.
name: Llama 3.1 70B training on 64 devices
cluster: {device: h100-sxm, devices: 64}
model: llama-3.1-70b
workload: {phase: train, batch: 32, tokens: 8192, token_budget: 1e12}
parallel: {tp: 4, cp: 2, pp: 4, vpp: 5, sharding: zero1, sequence_parallel: true}
