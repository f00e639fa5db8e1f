# The widths are those of the config.json of moonshotai/Kimi-K2.5.
name: kimi-k2.5
hub_ids: [moonshotai/Kimi-K2.5]
extends: kimi-k2
max_positions: 262144
vision_parameters: 471143920
precision: {weights: int4, activations: bf16, experts_only: true, scale_group: 32, scale_bytes: 2}
