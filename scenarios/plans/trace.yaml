# Sizes a deployment for four times the traffic of a trace. chat.csv is synthetic, and the prices are examples.
name: Llama 3.1 70B for a chat service
model: llama-3.1-70b
precision: fp8
software: vllm
workload:
  phase: serve
  requests: {file: chat.csv, rate_scale: 4}
plan:
  device_types:
    - {extends: h100-sxm, price_per_hour: 2.5}
    - {extends: h200-sxm, price_per_hour: 3.5}
  minimize: price
  limits: {ttft_p99: 1.5 s, tpot_p99: 50 ms}
