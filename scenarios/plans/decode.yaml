# The cheapest way to decode a batch within 25 ms. The prices are examples: write your own.
name: Llama 3.1 70B decode within 25 ms
model: llama-3.1-70b
workload: {phase: decode, batch: 64, context: 4096}
plan:
  device_types:
    - {extends: h100-sxm, price_per_hour: 2.5}
    - {extends: h200-sxm, price_per_hour: 3.5}
  max_devices: 16
  minimize: price
  limits: {step_time: 25 ms}
  vary: {precision: [bf16, fp8]}
