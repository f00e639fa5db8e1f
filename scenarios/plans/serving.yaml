# The fewest devices that keep up with 40 requests a second. `streamsim plan` chooses the device, layout and replicas.
name: Qwen3-32B at 40 requests a second
model: qwen3-32b
precision: fp8
workload:
  phase: serve
  requests: {count: 3000, input_tokens: 2048, output_tokens: 256, rate: 40/s}
plan:
  device_types: [h100-sxm, h200-sxm]
  max_devices: 32
  limits: {ttft_p99: 1 s, tpot_p99: 40 ms}
