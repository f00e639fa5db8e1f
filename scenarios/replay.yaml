# A synthetic profiler trace, with made-up times: one data-parallel training step on one of 8 ranks.
# Try --set timing.operators.comm.scale=2, --set replay.host_gaps=false or --device h100-sxm.
name: A synthetic training step, replayed
replay: traces/synthetic-step.json
