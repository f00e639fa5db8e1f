- id: step
  source: made up
  scenario: &step {cluster: {device: h100-sxm}, model: qwen3-0.6b, workload: {phase: prefill, tokens: 128}}
  measured: {makespan_s: 0.002, memory: {peak_bytes: 2e9}}
- {id: 2, scenario: *step, measured: {mfu: 0.25}}
