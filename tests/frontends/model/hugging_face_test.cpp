#include <fmt/core.h>

#include "frontends/model/spec/read_model.h"
#include "scenario/loading.h"

namespace streamsim::loading {
namespace {

const std::string widths = R"("num_hidden_layers": 4, "hidden_size": 2048, "num_attention_heads": 32,
  "intermediate_size": 512, "vocab_size": 1000, "torch_dtype": "float16", "limit": [0.0, Infinity])";

ModelSpec from_config(const std::string& type, const std::string& more = "", const std::string& common = widths) {
  const Folder folder;
  folder.write("tiny/config.json", R"({"model_type": ")" + type + "\", " + common + more + "}");
  return load_model(folder.path("tiny"));
}

const std::string moe_keys = R"(, "num_local_experts": 8, "num_experts_per_tok": 2)";

std::string quantized_as(const std::string& quantization) {
  const Precision precision =
      from_config("mixtral", moe_keys + R"(, "quantization_config": )" + quantization).precision;
  return fmt::format("{} {} {} {}{}", name_of(precision.weights), name_of(precision.activations),
                     name_of(precision.kv_cache), precision.scale_group, precision.experts_only ? " experts" : "");
}

TEST(HuggingFace, EachFamilyHasItsOwnDefaults) {
  const ModelSpec llama = from_config("llama", R"(, "attention_bias": true, "head_dim": null)");
  EXPECT_EQ(llama.name, "tiny");
  EXPECT_EQ(llama.kv_heads, 32);
  EXPECT_EQ(llama.head_dim, 64);
  EXPECT_TRUE(llama.qkv_bias && llama.out_bias && !llama.mlp_bias && !llama.qk_norm);
  const ModelSpec qwen2 = from_config("qwen2", R"(, "tie_word_embeddings": true)");
  EXPECT_TRUE(qwen2.qkv_bias && !qwen2.out_bias && qwen2.tied_embeddings);
  const ModelSpec qwen3 = from_config("qwen3");
  EXPECT_EQ(qwen3.head_dim, 128);
  EXPECT_TRUE(qwen3.qk_norm && !qwen3.qkv_bias);
  const ModelSpec mistral = from_config("mistral");
  EXPECT_EQ(mistral.kv_heads, 8);
  EXPECT_EQ(mistral.window, 4096);
}

TEST(HuggingFace, WindowsFollowTheirSwitches) {
  const std::string window = R"(, "sliding_window": 64, "max_window_layers": 3)";
  const std::string on = R"(, "use_sliding_window": true)";
  const std::string types =
      R"(, "layer_types": ["sliding_attention", "full_attention", "full_attention", "sliding_attention"])";
  EXPECT_EQ(mixers_of(from_config("qwen2", window)), "ffff");
  EXPECT_EQ(mixers_of(from_config("qwen2", window + on)), "fffs");
  EXPECT_EQ(mixers_of(from_config("qwen3", window + on + types)), "sffs");
  EXPECT_EQ(mixers_of(from_config("mistral")), "ssss");
  EXPECT_EQ(mixers_of(from_config("mistral", R"(, "sliding_window": null)")), "ffff");
}

TEST(HuggingFace, RefusesWhatItCannotDescribe) {
  EXPECT_THAT(refusal_of([] { from_config("falcon"); }), says("config.json:1:16:", "'falcon'", "inline"));
  EXPECT_THAT(refusal_of([] { from_config("llama", R"(, "quantization_config": {})"); }), says("quantization_config"));
  EXPECT_THAT(refusal_of([] { from_config("llama", "", changed("vocab_size", "x", widths)); }), says("'vocab_size'"));
  EXPECT_THAT(refusal_of([] { from_config("llama", "", changed("512", "0", widths)); }), says("config.json:2:24:"));
}

TEST(HuggingFace, FamiliesOrderTheirLayers) {
  EXPECT_EQ(mixers_of(from_config("gemma2")), "sfsf");
  EXPECT_EQ(mixers_of(from_config("gemma3_text", R"(, "sliding_window_pattern": 3)")), "ssfs");
  EXPECT_EQ(mixers_of(from_config("gpt_oss", moe_keys)), "sfsf");
  const ModelSpec llama4 =
      from_config("llama4_text", moe_keys + R"(, "interleave_moe_layer_step": 2, "no_rope_layers": [])");
  EXPECT_EQ(mixers_of(llama4), "cccf");
  EXPECT_EQ(feed_forwards_of(llama4), "dede");
  EXPECT_EQ(
      feed_forwards_of(from_config("qwen3_moe", moe_keys + R"(, "moe_intermediate_size": 8, "mlp_only_layers": [2])")),
      "eede");
  const ModelSpec nemotron = from_config("nemotron_h", R"(, "hybrid_override_pattern": "M-*-", "mamba_num_heads": 8,
    "mamba_head_dim": 8, "ssm_state_size": 16, "n_groups": 2)");
  EXPECT_EQ(mixers_of(nemotron), "m-f-");
  EXPECT_EQ(feed_forwards_of(nemotron), "-d-d");
  const ModelSpec deepseek =
      from_config("deepseek_v2", R"(, "kv_lora_rank": 64, "q_lora_rank": null, "n_routed_experts": 8,
    "num_experts_per_tok": 2, "moe_intermediate_size": 16, "n_shared_experts": 2, "first_k_dense_replace": 1)");
  EXPECT_EQ(mixers_of(deepseek) + feed_forwards_of(deepseek), "lllldeee");
  EXPECT_EQ(deepseek.experts.shared_ffn, 32);
  EXPECT_EQ(deepseek.latent.q_rank, 0);
}

TEST(HuggingFace, ATextConfigTakesItsFamilysDefaultsAndTheOuterFormats) {
  const ModelSpec gemma =
      from_config("gemma3", R"(, "quantization_config": {"quant_method": "fp8"})",
                  R"("text_config": {"num_hidden_layers": 6, "hidden_size": 64, "intermediate_size": 128})");
  EXPECT_EQ(gemma.vocab, 262208);
  EXPECT_EQ(gemma.heads, 8);
  EXPECT_TRUE(gemma.tied_embeddings && gemma.post_norms);
  EXPECT_EQ(gemma.precision.weights, DType::fp8);
}

TEST(HuggingFace, StructureThatAFamilyLacksIsRefused) {
  EXPECT_THAT(refusal_of([] { from_config("llama", moe_keys); }), says("'num_local_experts'", "'llama'"));
  EXPECT_THAT(refusal_of([] { from_config("mistral", R"(, "mlp_bias": true)"); }), says("'mlp_bias'"));
  EXPECT_FALSE(from_config("mistral", R"(, "mlp_bias": false)").mlp_bias);
}

TEST(HuggingFace, ReadsQuantization) {
  EXPECT_EQ(quantized_as("null"), "fp16 fp16 fp16 0");
  EXPECT_EQ(quantized_as(R"({"quant_method": "fp8", "weight_block_size": [128, 128]})"), "fp8 fp8 bf16 16384");
  EXPECT_EQ(quantized_as(R"({"quant_method": "mxfp4"})"), "fp4 fp16 fp16 32 experts");
  EXPECT_EQ(quantized_as(R"({"quant_method": "awq", "bits": 4, "group_size": 128})"), "int4 fp16 fp16 128");
  EXPECT_EQ(quantized_as(R"({"quant_method": "gptq", "bits": 8, "group_size": -1})"), "int8 fp16 fp16 2048");
  EXPECT_EQ(quantized_as(R"({"quant_method": "modelopt", "quant_algo": "NVFP4", "kv_cache_quant_algo": "FP8",
    "ignore": ["lm_head", "model.layers.*.self_attn*", "model.layers.4*"]})"),
            "fp4 fp4 fp8 16 experts");
  EXPECT_EQ(quantized_as(R"({"quant_method": "compressed-tensors", "ignore": ["lm_head", "re:.*mlp.gate$"],
    "kv_cache_scheme": {"num_bits": 8, "type": "float"}, "config_groups": {"all": {"targets": ["Linear"],
    "weights": {"num_bits": 8, "type": "int", "strategy": "channel"}, "input_activations": {"num_bits": 8}}}})"),
            "int8 int8 fp8 2048");
  EXPECT_THAT(refusal_of([] { quantized_as(R"({"quant_method": "gptq", "bits": 3})"); }), says("'3' bits"));
  EXPECT_THAT(refusal_of([] { quantized_as(R"({"quant_method": "fp8", "ignored_layers": ["layers.0.self_attn"]})"); }),
              says("mix of formats"));
}

TEST(HuggingFace, AnUnknownQuantizationNeedsAStatedPrecision) {
  const Folder folder;
  const std::string model = "model=" + folder.write("config.json", R"({"model_type": "llama", )" + widths + "}");
  folder.write("hf_quant_config.json", R"({"quantization": {"quant_algo": "NEW"}})");
  EXPECT_THAT(refusal(clean, {model}), says("hf_quant_config.json", "'new'", "precision:"));
  EXPECT_THAT(refusal(clean, {model, "precision.kv_cache=fp8"}), says("'new'"));
  EXPECT_EQ(step_of(clean, {model, "precision=int4"}).precision.weights, DType::int4);
}

}  // namespace
}  // namespace streamsim::loading
