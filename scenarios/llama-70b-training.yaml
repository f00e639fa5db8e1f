# Four stages of five chunks each, and four replicas that share the optimiser's state.
name: Llama 3.1 70B training on 64 devices
cluster: {device: h100-sxm, devices: 64}
model: llama-3.1-70b
workload: {phase: train, batch: 32, tokens: 8192, token_budget: 1e12}
parallel: {tp: 4, pp: 4, vpp: 5, sharding: zero1, sequence_parallel: true}
