#!/usr/bin/env python3
"""Builds a small model of each family in transformers 5, and prints its config as saved and its count of parameters.

    scripts/count_families.py > tests/frontends/model/huggingface/families.jsonl

The tests hold the config reader to that file. It needs transformers and PyTorch, and no GPU or weights.
"""
import json
import re
from typing import Any

import torch
import transformers

Config = dict[str, Any]

# No two widths are alike, so that one taken for another changes the count.
BASE: Config = {"num_hidden_layers": 12, "hidden_size": 384, "num_attention_heads": 8, "num_key_value_heads": 2,
                "intermediate_size": 704, "vocab_size": 1000, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
HEAD: Config = {"head_dim": 40}
BIAS: Config = {"attention_bias": True}
ROUTED: Config = {"n_routed_experts": 16, "num_experts_per_tok": 2, "moe_intermediate_size": 96, "n_group": 1,
                  "topk_group": 1}
LOCAL: Config = {"num_local_experts": 6, "num_experts_per_tok": 2}
QWEN: Config = {"num_experts": 6, "num_experts_per_tok": 2, "moe_intermediate_size": 96}
SHARED: Config = {"shared_expert_intermediate_size": 160}
LINEAR: Config = {"linear_num_key_heads": 2, "linear_num_value_heads": 6, "linear_key_head_dim": 24,
                  "linear_value_head_dim": 56, **HEAD}
LATENT: Config = {**ROUTED, "num_key_value_heads": 8, "q_lora_rank": 144, "kv_lora_rank": 80, "qk_nope_head_dim": 24,
                  "qk_rope_head_dim": 16, "v_head_dim": 56, "n_shared_experts": 2}
INDEX: Config = {"index_n_heads": 4, "index_head_dim": 72, "index_topk": 64}
MAMBA: Config = {"mamba_num_heads": 16, "mamba_head_dim": 24, "ssm_state_size": 32, "n_groups": 4, **HEAD}
NEMOTRON: Config = {**MAMBA, **ROUTED, "moe_shared_expert_intermediate_size": 208,
                    "hybrid_override_pattern": "MEM*EM-EM*EM"}
GEMMA4: Config = {**HEAD, "global_head_dim": 88, "vocab_size_per_layer_input": 900, "hidden_size_per_layer_input": 0}
GRANITE: Config = {"shared_intermediate_size": 208, "mamba_n_heads": 16, "mamba_d_head": 48, "mamba_d_state": 32,
                   "layer_types": ["mamba", "mamba", "attention"] * 4}

TEXT_MODELS: list[tuple[str, Config]] = [
    ("cohere", {}), ("cohere", {"use_qk_norm": True}), ("cohere2", {}), ("exaone4", {}),
    ("falcon", {}), ("falcon", {"new_decoder_architecture": True, "num_kv_heads": 2}),
    ("falcon", {"parallel_attn": False, "multi_query": False, "bias": True}),
    ("glm4", HEAD), ("granite", {**BIAS, "mlp_bias": True}), ("llama", {**HEAD, **BIAS}), ("ministral", HEAD),
    ("ministral3", HEAD), ("mistral", {}), ("olmo2", {}), ("olmo3", BIAS), ("phi3", {}), ("seed_oss", HEAD),
    ("smollm3", {}), ("gemma", HEAD), ("gemma2", HEAD), ("gemma3_text", HEAD),
    ("gemma4_text", {**GEMMA4, "attention_k_eq_v": True, "num_global_key_value_heads": 1}),
    ("gemma4_text", {**GEMMA4, "enable_moe_block": True, "num_experts": 6, "top_k_experts": 2,
                     "moe_intermediate_size": 96}),
    ("gemma4_text", {**GEMMA4, "hidden_size_per_layer_input": 48, "num_kv_shared_layers": 5,
                     "use_double_wide_mlp": True}),
    ("qwen2", {}), ("qwen2_moe", {**QWEN, **SHARED}), ("qwen3", HEAD),
    ("qwen3_moe", {**QWEN, "mlp_only_layers": [1]}), ("qwen3_next", {**QWEN, **SHARED, **LINEAR}),
    ("qwen3_5_text", LINEAR), ("qwen3_5_moe_text", {**QWEN, **SHARED, **LINEAR}),
    ("deepseek_v2", {**LATENT, "q_lora_rank": None, "first_k_dense_replace": 1}), ("deepseek_v3", LATENT),
    ("deepseek_v32", {**LATENT, **INDEX}), ("glm4_moe", {**ROUTED, **HEAD, **BIAS, "use_qk_norm": True}),
    ("glm4_moe_lite", LATENT), ("glm_moe_dsa", {**LATENT, **INDEX}),
    ("glm_moe_dsa", {**LATENT, **INDEX, "index_topk_freq": 4}),
    ("deepseek_v4", {**{key: ROUTED[key] for key in list(ROUTED)[:3]}, **INDEX, "intermediate_size": 96,
                     "num_key_value_heads": 1, "head_dim": 128, "q_lora_rank": 144, "o_groups": 2, "o_lora_rank": 56,
                     "compress_ratios": [0, 0] + [4, 128] * 5}),
    ("gpt_oss", {**LOCAL, **HEAD}), ("granitemoe", LOCAL), ("granitemoehybrid", {**GRANITE, **LOCAL}),
    ("granitemoehybrid", {**GRANITE, "num_local_experts": 0}),
    ("llama4_text", {**LOCAL, **HEAD, "intermediate_size_mlp": 832, "interleave_moe_layer_step": 2}),
    ("mimo_v2_flash", {**ROUTED, "head_dim": 48, "v_head_dim": 40}), ("minimax_m2", {**LOCAL, **HEAD}),
    ("mixtral", LOCAL), ("nemotron_h", {**MAMBA, "hybrid_override_pattern": "M-M*-M-M*-M-"}), ("nemotron_h", NEMOTRON),
    ("nemotron_h", {**NEMOTRON, "moe_latent_size": 112}), ("olmoe", {"num_experts": 6, "num_experts_per_tok": 2})]

# Each has the vision tower of its class's defaults.
MULTIMODAL_MODELS: list[tuple[str, Config, Config]] = [
    ("gemma3", HEAD, {"vision_use_head": False}), ("gemma4", GEMMA4, {}), ("kimi_k25", LATENT, {}),
    ("llama4", {**LOCAL, **HEAD}, {}), ("mistral3", {"model_type": "mistral"}, {}),
    ("mistral3", {"model_type": "mistral4", **LATENT}, {}), ("qwen2_vl", {}, {"hidden_size": 384}),
    ("qwen2_5_vl", {}, {"out_hidden_size": 384}), ("qwen3_vl", HEAD, {"out_hidden_size": 384}),
    ("qwen3_vl_moe", {**QWEN, **HEAD}, {"out_hidden_size": 384}), ("qwen3_5", LINEAR, {"out_hidden_size": 384}),
    ("qwen3_5_moe", {**QWEN, **SHARED, **LINEAR}, {"out_hidden_size": 384})]


def print_counts(config: Any, model_class: Any) -> None:
    with torch.device("meta"):
        model = model_class.from_config(config)
    model.tie_weights()
    counts = {"parameters": 0, "vision_parameters": 0}
    for name, weight in model.named_parameters():
        counts["vision_parameters" if re.search("vis|multi_modal|mm_proj", name) else "parameters"] += weight.numel()
    print(json.dumps({**counts, "config": json.loads(config.to_json_string())}, separators=(",", ":")))


def main() -> None:
    for model_type, keys in TEXT_MODELS:
        print_counts(transformers.CONFIG_MAPPING[model_type](**{**BASE, **keys}), transformers.AutoModelForCausalLM)
    for model_type, text, vision in MULTIMODAL_MODELS:
        config = transformers.CONFIG_MAPPING[model_type](text_config={**BASE, **text}, vision_config=vision)
        print_counts(config, transformers.AutoModelForImageTextToText)


if __name__ == "__main__":
    main()
