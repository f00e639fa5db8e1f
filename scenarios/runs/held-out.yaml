# Published runs to which no constant was fitted. A run that joins a fit moves to fitted.yaml.
# Times and sizes are the sources' own. Routing, overlap, recomputation, cache formats and counts of requests are
# readings of their recipes where they state none. docs/accuracy.md has the scores, and how the runs were chosen.

# MooreThreads/SimuMax 4dcaae5, docs/b200/b200_release_v1.2_summary.md. Four layers of each model, with no overlap.
- id: deepseek-v2-4-layers
  source: SimuMax
  scenario: &simumax
    cluster: {device: b200-sxm, devices: 8}
    model:
      extends: deepseek-v3
      name: deepseek-v2
      layers: 4
      dense_layers: 1
      hidden: 5120
      ffn: 12288
      vocab: 102400
      experts: {count: 160, top_k: 6, ffn: 1536, shared_ffn: 3072, groups: 8, top_groups: 3}
    precision: bf16
    software: megatron
    workload: {phase: train, batch: 32, tokens: 4096, routing: balanced}
    parallel: {ep: 8, sharding: zero1}
    schedule: {overlap: none}
  measured: {makespan_s: 0.367, memory.peak_bytes: 48.995e9}  # 45.63 GiB
- id: deepseek-v3-4-layers
  source: SimuMax
  scenario:
    <<: *simumax
    model: {extends: deepseek-v3, layers: 4, dense_layers: 1}
    workload: {phase: train, batch: 16, tokens: 4096, routing: balanced}
    parallel: {pp: 2, ep: 4, sharding: zero1}
  measured: {makespan_s: 0.452, memory.peak_bytes: 122.407e9}  # 114.0 GiB

# yanring/Megatron-MoE-ModelZoo e865051, best_practice/mixtral/run_mixtral_8x22B.sh.
- id: mixtral-8x22b-128xh100
  source: MoE ModelZoo
  scenario:
    cluster: {device: h100-sxm, devices: 128}
    model: {extends: mixtral-8x7b, name: mixtral-8x22b, layers: 56, hidden: 6144, heads: 48, vocab: 32768, experts: {ffn: 16384}}
    software: megatron
    workload: {phase: train, batch: 256, tokens: 4096, routing: balanced}
    parallel: {tp: 2, pp: 8, vpp: 7, ep: 8, moe_tp: 1, sharding: zero1, sequence_parallel: true}
    schedule: &overlapped {effort: quick, rewrites: {prefetch: true, gradient_buckets: 128 MiB}}
  measured: {makespan_s: 4.267}

# NVIDIA/dgxc-benchmarking v25.05.01, grok1/README.md.
- id: grok-1-128xgb200
  source: DGX Cloud
  scenario:
    cluster: {device: gb200, devices: 128}
    model: {name: grok-1, layers: 64, hidden: 6144, heads: 48, kv_heads: 8, vocab: 131072, experts: {count: 8, top_k: 2, ffn: 32768}}
    software: megatron
    workload: {phase: train, batch: 256, tokens: 8192, routing: balanced}
    parallel: {tp: 4, ep: 8, moe_tp: 4, sharding: zero1, sequence_parallel: true}
    schedule: *overlapped
  measured: {makespan_s: 7.325}

# pytorch/torchtitan, issue 3434.
- id: deepseek-16b-32xh100
  source: torchtitan
  scenario:
    cluster: {device: h100-sxm, devices: 32}
    model: deepseek-v2-lite
    software: pytorch
    workload: {phase: train, batch: 128, micro_batch: 4, tokens: 4096, recompute: selective, routing: balanced}
    parallel: {ep: 32, sharding: fsdp}
    schedule: {effort: quick, rewrites: {prefetch: true}}
  measured: {makespan_s: 2.026}

# arXiv 2412.19437: 180,000 H800 hours for a trillion tokens. An H800 is written as an H100 with slower NVLink. The real
# run also had DeepEP, overlapped passes and finer recomputation, which this scenario cannot state.
- id: deepseek-v3-2048xh800
  source: DeepSeek-V3 report
  scenario:
    cluster:
      devices: 2048
      device:
        extends: h100-sxm
        interconnect: [{devices: 8, bandwidth: 200 GB/s, latency: 1 us}, {bandwidth: 400 Gb/s, latency: 5 us}]
    model: deepseek-v3
    precision: fp8
    software: megatron
    workload: {phase: train, batch: 15360, tokens: 4096, recompute: selective}
    parallel: {pp: 16, pipeline: dualpipe, ep: 64, sharding: zero1}
    schedule: *overlapped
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
