# The widths are those of the config.json of Qwen/Qwen3-VL-30B-A3B-Instruct.
name: qwen3-vl-30b-a3b
hub_ids: [Qwen/Qwen3-VL-30B-A3B-Instruct]
extends: qwen3-30b-a3b
max_positions: 262144
vision_parameters: 538631408
