# Published runs to which no constant was fitted. A run that joins a fit moves to fitted.yaml.
# Times and sizes are the sources' own. Routing, overlap, recomputation, cache formats and counts of requests are
# readings of their recipes where they state none. docs/accuracy.md has the scores, and how the runs were chosen.

# pytorch/torchtitan, issue 3434.
- id: deepseek-16b-32xh100
  source: torchtitan
  scenario:
    cluster: {device: h100-sxm, devices: 32}
    model: deepseek-v2-lite
    software: {extends: pytorch, dispatcher: nccl}
    workload: {phase: train, batch: 128, micro_batch: 4, tokens: 4096, recompute: selective, routing: balanced}
    parallel: {ep: 32, sharding: fsdp}
    schedule: {effort: quick, rewrites: {prefetch: true}}
  measured: {makespan_s: 2.026}

# NVIDIA-NeMo/Automodel 36044ad, docs/performance-summary.mdx.
- id: deepseek-v3-256xh100
  source: NeMo Automodel
  scenario:
    cluster: {device: h100-sxm, devices: 256}
    model: deepseek-v3
    software: {extends: pytorch, dispatcher: deepep}
    workload: {phase: train, batch: 512, tokens: 4096, recompute: full, routing: balanced}
    parallel: {pp: 4, vpp: 8, ep: 64, sharding: fsdp}
    schedule: {effort: quick, rewrites: {prefetch: true}}
  measured: {makespan_s: 8.18}

# arXiv 2412.19437: 180,000 H800 hours for a trillion tokens.
- id: deepseek-v3-2048xh800
  source: DeepSeek-V3 report
  scenario: ../published/deepseek-v3-training.yaml
  measured: {makespan_s: 19.907}

# NVIDIA's own rows of silicon_sample.csv in ai-dynamo/aiconfigurator 095f58a, for a model that the fit did not have.
# Ten requests for each client are assumed, and the times are taken to be means.
- id: qwen-235b-8xh100-trtllm
  source: AIConfigurator
  scenario: &qwen
    cluster: {device: h100-sxm}
    model: qwen3-235b-a22b
    precision: {weights: fp8, activations: fp8, kv_cache: fp8}
    software: trtllm
    workload: {phase: serve, requests: {concurrency: 32, count: 320, input_tokens: 128, output_tokens: 128}}
    parallel: {tp: 8, ep: 8}
  measured: {serving.tpot_s.mean: 17.434e-3, serving.ttft_s.mean: 0.2513}
- id: qwen-235b-4xh200-sglang
  source: AIConfigurator
  scenario:
    <<: *qwen
    cluster: {device: h200-sxm}
    software: sglang
    workload: {phase: serve, requests: {concurrency: 8, count: 80, input_tokens: 1000, output_tokens: 100}}
    parallel: {tp: 4, ep: 1}
  measured: {serving.tpot_s.mean: 15.06e-3, serving.ttft_s.mean: 0.3312}

# SemiAnalysisAI/InferenceX, by way of the same file, with prefill and decode apart. The fit had no split pools.
- id: deepseek-28xgb200-split
  source: InferenceX
  scenario:
    cluster: {device: gb200}
    model: deepseek-v3
    precision: {weights: fp4, activations: fp4, experts_only: true, kv_cache: fp8}
    software: trtllm
    workload:
      phase: serve
      requests: {concurrency: 48, count: 480, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024}}
      pools: {prefill: {parallel: {tp: 4, ep: 4}}, decode: {parallel: {tp: 8, ep: 8}, replicas: 3}}
  measured: {serving.tpot_s.mean: 10.692e-3, serving.ttft_s.mean: 0.9067}
