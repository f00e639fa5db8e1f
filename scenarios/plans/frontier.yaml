# Speed for a user against output for a device. `streamsim pareto` chooses the layouts and the load; the prices are examples.
name: Llama 3.1 70B on two kinds of device
model: llama-3.1-70b
precision: fp8
software: vllm
workload:
  phase: serve
  requests: {count: 100, input_tokens: 2048, output_tokens: 512}
plan:
  device_types:
    - {extends: h100-sxm, price_per_hour: 2.5}
    - {extends: b200-sxm, price_per_hour: 5.5}
  max_devices: 16
