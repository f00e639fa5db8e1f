name: Llama 3.1 70B with prefill and decode apart
cluster: {device: h100-sxm}
model: llama-3.1-70b
precision: fp8
workload:
  phase: serve
  requests: {count: 1000, input_tokens: 4096, output_tokens: 512, rate: 5/s}
  pools:
    prefill: {parallel: {tp: 2}, replicas: 2}
    decode: {device: h200-sxm, parallel: {tp: 2}}
