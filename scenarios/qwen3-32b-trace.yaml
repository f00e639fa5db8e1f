name: Qwen3-32B serving a request trace
cluster: {device: h100-sxm}
model: qwen3-32b
precision: fp8
workload:
  phase: serve
  requests: {file: chat-requests.csv, rate_scale: 1}
  replicas: 1
