# The layout of DeepSeek-V3's pre-training, from its report (arXiv 2412.19437).
# Published: 180,000 H800 hours for a trillion tokens, which is 19.9 s for this step of 62.9 million tokens.
# The predicted step is about a sixth shorter. It does not fit, as that run kept less than any key can say: see docs/training.md.
name: DeepSeek-V3 pre-training on 2,048 H800s (published, 19.9 s a step)
cluster: {device: h800-sxm, devices: 2048}
model: deepseek-v3
precision: fp8
software: {extends: megatron, dispatcher: deepep}
workload:
  phase: train
  batch: 15360
  tokens: 4096
  recompute: [norms, latent_up, activations]
  token_budget: 14.8e12
parallel: {pp: 16, pipeline: dualpipe, ep: 64, sharding: zero1}
schedule: {effort: quick, rewrites: {prefetch: true, gradient_buckets: 128 MiB, paired_passes: true}}
