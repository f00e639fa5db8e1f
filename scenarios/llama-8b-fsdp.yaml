# Each layer's weights are gathered before it runs. `compare` shows how much of that can be hidden.
name: Llama 3.1 8B with FSDP on 16 devices
cluster: {device: h100-sxm, devices: 16}
model: llama-3.1-8b
software: pytorch
workload: {phase: train, batch: 16, tokens: 4096}
parallel: {sharding: fsdp}
