# The widths are those of the config.json of moonshotai/Kimi-K2-Instruct.
name: kimi-k2
hub_ids: [moonshotai/Kimi-K2-Instruct]
extends: deepseek-v3
heads: 64
vocab: 163840
max_positions: 131072
dense_layers: 1
experts: {count: 384, groups: 1, top_groups: 1}
