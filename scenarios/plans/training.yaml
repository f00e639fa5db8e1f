# The shortest step on a given cluster. `streamsim plan` chooses everything that is not written here.
name: Llama 3.1 70B training on 512 devices
cluster: {device: h100-sxm, devices: 512}
model: llama-3.1-70b
workload: {phase: train, batch: 1024, tokens: 8192}
plan: {minimize: step_time}
