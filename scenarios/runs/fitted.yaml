# Published runs from the sets to which the devices' sustained shares and the software profiles were fitted.
# Times and sizes are the sources' own. Attention, overlap, sharding, cache formats, batch limits and counts of requests
# are readings of their recipes where they state none. docs/accuracy.md has the scores, and how the runs were chosen.

# Table 5 of arXiv 2205.05198, as calculon-ai/calculon caa4b11 has it.
- id: gpt-22b-8xa100
  source: Selene
  scenario: &selene
    cluster: {device: a100-sxm, devices: 8, network: {bandwidth: 200 Gb/s}}
    model: {layers: 48, hidden: 6144, heads: 64, ffn: 24576, vocab: 51200, gated_mlp: false, tied_embeddings: true}
    precision: fp16
    software: {extends: megatron, attention: unfused}
    workload: {phase: train, batch: 4, micro_batch: 4, tokens: 2048, recompute: full}
    parallel: {tp: 8}
    schedule: {overlap: none}
  measured: {makespan_s: 1.42}
- id: gpt-175b-64xa100
  source: Selene
  scenario:
    <<: *selene
    cluster: {device: a100-sxm, devices: 64, network: {bandwidth: 200 Gb/s}}
    model: {layers: 96, hidden: 12288, heads: 96, ffn: 49152, vocab: 51200, gated_mlp: false, tied_embeddings: true}
    workload: {phase: train, batch: 64, tokens: 2048, recompute: selective}
    parallel: {tp: 8, pp: 8, vpp: 3, sequence_parallel: true}
  measured: {makespan_s: 13.75}

# VIA-Research/vTrain f8dda84, data/ground_truth_multi.csv.
- id: gpt-3.6b-64xa100
  source: vTrain
  scenario:
    <<: *selene
    cluster: {device: a100-sxm, devices: 64, network: {bandwidth: 100 Gb/s}}
    model: {layers: 30, hidden: 3072, heads: 32, ffn: 12288, vocab: 50257, gated_mlp: false, tied_embeddings: true}
    workload: {phase: train, batch: 512, micro_batch: 8, tokens: 2048, recompute: full}
    parallel: {tp: 8}
  measured: {makespan_s: 5.178}
- id: gpt-39b-512xa100
  source: vTrain
  scenario:
    <<: *selene
    cluster: {device: a100-sxm, devices: 512, network: {bandwidth: 100 Gb/s}}
    model: {layers: 48, hidden: 8192, heads: 64, ffn: 32768, vocab: 50257, gated_mlp: false, tied_embeddings: true}
    workload: {phase: train, batch: 1536, micro_batch: 6, tokens: 2048, recompute: full}
    parallel: {tp: 4, pp: 16}
  measured: {makespan_s: 20.044}

# NVIDIA/dgxc-benchmarking v25.04.02 for the H100s, and v25.05.01 for the GB200s.
- id: llama-8b-8xh100
  source: DGX Cloud
  scenario: &nemo
    cluster: {device: h100-sxm, devices: 8}
    model: llama-3.1-8b
    software: megatron
    workload: {phase: train, batch: 128, tokens: 8192}
    parallel: {cp: 2, sharding: zero1}
    schedule: {overlap: [gradient_buckets, prefetch]}
  measured: {makespan_s: 12.27}
- id: llama-70b-64xh100
  source: DGX Cloud
  scenario:
    <<: *nemo
    cluster: {device: h100-sxm, devices: 64, network: {bandwidth: 400 Gb/s}}
    model: llama-3.1-70b
    precision: fp8
    parallel: {tp: 4, pp: 8, vpp: 5, sharding: zero1, sequence_parallel: true}
    schedule: {overlap: [gradient_buckets, prefetch, chunks]}
  measured: {makespan_s: 9.86}
- id: llama-405b-128xgb200
  source: DGX Cloud
  scenario:
    <<: *nemo
    cluster: {device: gb200, devices: 128}
    model: llama-3.1-405b
    precision: fp8
    workload: {phase: train, batch: 64, tokens: 8192}
    parallel: {tp: 4, pp: 8, vpp: 8, cp: 2, sharding: zero1, sequence_parallel: true}
  measured: {makespan_s: 6.131}

# NVIDIA-NeMo/Megatron-Bridge 067f987, docs/performance-summary-archive.md, release 25.11.
- id: llama-8b-8xb200
  source: Megatron-Bridge
  scenario:
    <<: *nemo
    cluster: {device: b200-sxm, devices: 8}
    precision: fp8
    workload: {phase: train, batch: 128, micro_batch: 2, tokens: 8192}
    parallel: {sharding: zero1}
  measured: {makespan_s: 4.28}

# pytorch/torchtitan b5bcd76, benchmarks/. One sampled step.
- id: llama-8b-32xh200
  source: torchtitan
  scenario: &fsdp
    cluster: {device: h200-sxm, devices: 32, network: {bandwidth: 400 Gb/s}}
    model: llama-3.1-8b
    precision: fp8
    software: pytorch
    workload: {phase: train, batch: 64, micro_batch: 2, tokens: 8192, recompute: selective}
    parallel: {sharding: fsdp}
    schedule: {overlap: [gradient_buckets, prefetch]}
  measured: {makespan_s: 1.4979}

# mosaicml/llm-foundry 8c8dd48, scripts/train/benchmarking/README.md.
- id: mpt-30b-128xh100
  source: LLM Foundry
  scenario:
    <<: *fsdp
    cluster: {device: h100-sxm, devices: 128}
    model: {layers: 48, hidden: 7168, heads: 56, ffn: 28672, vocab: 50368, gated_mlp: false, tied_embeddings: true}
    precision: bf16
    workload: {phase: train, batch: 1024, micro_batch: 8, tokens: 2048, recompute: full}
  measured: {makespan_s: 7.4502}
- id: mpt-7b-8xa100
  source: LLM Foundry
  scenario:
    <<: *fsdp
    cluster: {device: a100-sxm, devices: 8}
    model: {layers: 32, hidden: 4096, heads: 32, ffn: 16384, vocab: 50368, gated_mlp: false, tied_embeddings: true}
    precision: bf16
    workload: {phase: train, batch: 32, micro_batch: 2, tokens: 32768, recompute: full}
  measured: {makespan_s: 78.357}

# MooreThreads/SimuMax 4dcaae5, docs/b200. Twelve layers of Llama 70B. Memory is the peak allocated, and nothing was
# fitted to it.
- id: llama-12-layers-pp2
  source: SimuMax
  scenario: &simumax
    cluster: {device: b200-sxm, devices: 8}
    model: {extends: llama-3.1-70b, layers: 12}
    software: megatron
    workload: {phase: train, batch: 16, tokens: 4096}
    parallel: {pp: 2, sharding: zero1}
    schedule: {overlap: none}
  measured: {makespan_s: 0.843, memory.peak_bytes: 71.458e9}  # 66.55 GiB
- id: llama-12-layers-cp4
  source: SimuMax
  scenario:
    <<: *simumax
    workload: {phase: train, batch: 4, tokens: 32768}
    parallel: {tp: 2, cp: 4, cp_exchange: all_to_all, sharding: zero1, sequence_parallel: true}
  measured: {makespan_s: 1.758, memory.peak_bytes: 73.476e9}  # 68.43 GiB

# MooreThreads/SimuMax 4dcaae5, docs/b200/b200_release_v1.2_summary.md. Four layers of each model, with no overlap.
- id: deepseek-v2-4-layers
  source: SimuMax
  scenario: &four_layers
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
    <<: *four_layers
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

# NVIDIA-NeMo/Megatron-Bridge 067f987, skills/nemo-mbridge-perf-expert-parallel-overlap/SKILL.md.
- id: qwen-30b-16xh100-hybrid-ep
  source: Megatron-Bridge
  scenario: &qwen_30b
    cluster: {device: h100-sxm, devices: 16}
    model: qwen3-30b-a3b
    software: {extends: megatron, dispatcher: hybrid_ep}
    workload: {phase: train, batch: 1024, tokens: 4096, routing: balanced}
    parallel: {ep: 16, sharding: zero1}
    schedule: *overlapped
  measured: {makespan_s: 24.714}
- id: qwen-30b-16xh100-nccl
  source: Megatron-Bridge
  scenario:
    <<: *qwen_30b
    software: megatron
  measured: {makespan_s: 41.25}

# NVIDIA/TensorRT-LLM 00f3768, docs/source/performance/perf-overview.md. All requests are queued at once. Llama 3.3 70B
# has the widths of 3.1.
- id: llama-8b-h100-peak
  source: TensorRT-LLM
  scenario: &peak
    cluster: {device: h100-sxm}
    model: llama-3.1-8b
    precision: &fp8 {weights: fp8, activations: fp8, kv_cache: fp8}
    software: trtllm
    workload: {phase: serve, requests: {count: 3000, input_tokens: 1000, output_tokens: 1000}}
  measured: {serving.output_tokens_per_s: 15220}
- id: llama-70b-b200-peak
  source: TensorRT-LLM
  scenario:
    <<: *peak
    cluster: {device: b200-sxm}
    model: llama-3.1-70b
    precision: {weights: fp4, activations: fp4, kv_cache: fp8}
    workload: {phase: serve, requests: {count: 3000, input_tokens: 2048, output_tokens: 128}}
  measured: {serving.output_tokens_per_s: 1339}
- id: llama-405b-8xh100-peak
  source: TensorRT-LLM
  scenario:
    <<: *peak
    model: llama-3.1-405b
    workload: {phase: serve, requests: {count: 1500, input_tokens: 5000, output_tokens: 500}}
    parallel: {tp: 8}
  measured: {serving.output_tokens_per_s: 610}

# SemiAnalysisAI/InferenceX, by way of silicon_sample.csv in ai-dynamo/aiconfigurator 095f58a. Its clients send ten
# requests each, with lengths from 80 to 100% of the stated ones. The times are taken to be means.
- id: deepseek-8xb200-sglang
  source: InferenceX
  scenario:
    cluster: {device: b200-sxm}
    model: deepseek-v3
    precision: {weights: fp4, activations: fp4, experts_only: true, kv_cache: fp8}
    software: sglang
    workload:
      phase: serve
      max_batch_tokens: 32768
      requests: {concurrency: 32, count: 320, input_tokens: {min: 6553, max: 8192}, output_tokens: &1k {min: 819, max: 1024}}
    parallel: {tp: 8, ep: 1}
  measured: {serving.tpot_s.mean: 21.548e-3, serving.ttft_s.mean: 2.109}
- id: deepseek-8xb200-trtllm
  source: InferenceX
  scenario:
    cluster: {device: b200-sxm}
    model: deepseek-v3
    precision: *fp8
    software: trtllm
    workload:
      phase: serve
      max_batch_tokens: 16384
      requests: {concurrency: 8, count: 80, input_tokens: *1k, output_tokens: {min: 6553, max: 8192}}
    parallel: {tp: 8, ep: 1}
  measured: {serving.tpot_s.mean: 10.498e-3, serving.ttft_s.mean: 0.187}
- id: llama-70b-8xb200-vllm
  source: InferenceX
  scenario:
    cluster: {device: b200-sxm}
    model: llama-3.1-70b
    precision: *fp8
    software: vllm
    workload: &four_clients
      phase: serve
      max_batch_tokens: 8192
      requests: {concurrency: 4, count: 40, input_tokens: *1k, output_tokens: *1k}
    parallel: {tp: 8}
  measured: {serving.tpot_s.mean: 6.318e-3, serving.ttft_s.mean: 0.1004}
- id: gpt-oss-2xh100-vllm
  source: InferenceX
  scenario:
    cluster: {device: h100-sxm}
    model: gpt-oss-120b
    software: vllm
    workload: *four_clients
    parallel: {tp: 2, ep: 1}
  measured: {serving.tpot_s.mean: 5.029e-3, serving.ttft_s.mean: 0.0593}

# NVIDIA's own rows of the same file. They state no recipe, so ten requests for each client are assumed.
- id: qwen-32b-4xh100-sglang
  source: AIConfigurator
  scenario:
    cluster: {device: h100-sxm}
    model: qwen3-32b
    software: sglang
    workload: {phase: serve, requests: {concurrency: 64, count: 640, input_tokens: 4096, output_tokens: 256}}
    parallel: {tp: 4}
  measured: {serving.tpot_s.mean: 35.067e-3, serving.ttft_s.mean: 4.6111}
- id: qwen-32b-2xh100-vllm
  source: AIConfigurator
  scenario:
    cluster: {device: h100-sxm}
    model: qwen3-32b
    software: vllm
    workload: {phase: serve, requests: {concurrency: 8, count: 80, input_tokens: 4096, output_tokens: 128}}
    parallel: {tp: 2}
  measured: {serving.tpot_s.mean: 26.336e-3, serving.ttft_s.mean: 0.7417}
- id: llama-8b-8xh100-trtllm
  source: AIConfigurator
  scenario:
    cluster: {device: h100-sxm}
    model: llama-3.1-8b
    software: trtllm
    workload: {phase: serve, requests: {concurrency: 8, count: 80, input_tokens: 1024, output_tokens: 128}}
    parallel: {tp: 8}
  measured: {serving.tpot_s.mean: 3.259e-3, serving.ttft_s.mean: 0.1082}

# NVIDIA's own rows of silicon_sample.csv in ai-dynamo/aiconfigurator 095f58a.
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

# SemiAnalysisAI/InferenceX, by way of the same file, with prefill and decode apart.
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

# arXiv 2412.19437: 180,000 H800 hours for a trillion tokens.
- id: deepseek-v3-2048xh800
  source: DeepSeek-V3 report
  scenario: ../published/deepseek-v3-training.yaml
  measured: {makespan_s: 19.907}
