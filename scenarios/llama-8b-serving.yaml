name: Llama 3.1 8B serving chat on one H100
cluster: {device: h100-sxm}
model: llama-3.1-8b
workload:
  phase: serve
  requests:
    count: 2000
    rate: 12/s
    input_tokens: {mean: 1500, deviation: 800, min: 600}
    output_tokens: {min: 50, max: 500}
    shared_prefix: 512
  goals: {ttft: 200 ms, tpot: 20 ms}
