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
