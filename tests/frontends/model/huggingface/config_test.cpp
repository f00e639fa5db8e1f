#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "frontends/model/huggingface/configs.h"
#include "frontends/model/model_facts.h"
#include "frontends/model/summary/describe.h"

namespace streamsim::loading {
namespace {

TEST(HuggingFace, EachFamilyHasItsOwnDefaults) {
  const ModelSpec llama = from_config("llama", R"(, "attention_bias": true, "head_dim": null)");
  EXPECT_EQ(llama.name, "tiny");
  EXPECT_EQ(llama.layer(0).kv_heads, 32);
  EXPECT_EQ(llama.layer(0).head_dim, 64);
  EXPECT_TRUE(llama.layer(0).qkv_bias && llama.layer(0).out_bias && !llama.layer(0).mlp_bias &&
              !llama.layer(0).qk_norm);
  const ModelSpec qwen2 = from_config("qwen2", R"(, "tie_word_embeddings": true)");
  EXPECT_TRUE(qwen2.layer(0).qkv_bias && !qwen2.layer(0).out_bias && qwen2.tied_embeddings);
  const ModelSpec qwen3 = from_config("qwen3");
  EXPECT_EQ(qwen3.layer(0).head_dim, 128);
  EXPECT_TRUE(qwen3.layer(0).qk_norm && !qwen3.layer(0).qkv_bias);
  const ModelSpec mistral = from_config("mistral");
  EXPECT_EQ(mistral.layer(0).kv_heads, 8);
  EXPECT_EQ(mistral.layer(0).window, 4096);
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
  EXPECT_THAT(refusal_of([] { from_config("bloom"); }), says("config.json:1:16:", "'bloom'", "inline"));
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
  EXPECT_EQ(deepseek.layer(0).experts.shared_ffn, 32);
  EXPECT_EQ(deepseek.layer(0).latent.q_rank, 0);
}

TEST(HuggingFace, ATextConfigTakesItsFamilysDefaultsAndTheOuterFormats) {
  const ModelSpec gemma =
      from_config("gemma3", R"(, "quantization_config": {"quant_method": "fp8"})",
                  R"("text_config": {"num_hidden_layers": 6, "hidden_size": 64, "intermediate_size": 128})");
  EXPECT_EQ(gemma.vocab, 262208);
  EXPECT_EQ(gemma.layer(0).heads, 8);
  EXPECT_TRUE(gemma.tied_embeddings && gemma.layer(0).post_norms);
  EXPECT_EQ(gemma.precision.weights, DType::fp8);
}

TEST(HuggingFace, StructureThatAFamilyLacksIsRefused) {
  EXPECT_THAT(refusal_of([] { from_config("llama", moe_keys); }), says("'num_local_experts'", "'llama'"));
  EXPECT_THAT(refusal_of([] { from_config("mistral", R"(, "mlp_bias": true)"); }), says("'mlp_bias'"));
  EXPECT_FALSE(from_config("mistral", R"(, "mlp_bias": false)").layer(0).mlp_bias);
}

// Each line has a config as transformers 5 saves it, and the parameters of the model that it builds from that.
TEST(HuggingFace, EveryFamilyCountsAsTransformersDoes) {
  const Folder folder;
  std::ifstream lines(STREAMSIM_ROOT "/tests/frontends/model/huggingface/families.jsonl");
  int count = 0;
  for (std::string line; std::getline(lines, line); ++count) {
    const auto row = nlohmann::json::parse(line);
    SCOPED_TRACE(fmt::format("line {}: {}", count + 1, row["config"]["model_type"].get<std::string>()));
    const ModelFacts facts = facts_of(load_model(folder.write("config.json", row["config"].dump())));
    EXPECT_EQ(facts.parameters, row["parameters"].get<std::int64_t>());
    const auto vision = row["vision_parameters"].get<double>();
    EXPECT_NEAR(static_cast<double>(facts.vision_parameters), vision, 0.01 * vision);
  }
  EXPECT_GT(count, 60);
}

TEST(HuggingFace, TheAuthorsOwnKeysAreReadToo) {
  const ModelSpec mimo = from_config("mimo_v2_flash", R"(, "hybrid_layer_pattern": [0, 1, 1, 0], "swa_head_dim": 96,
    "moe_layer_freq": [0, 1, 1, 1], "n_routed_experts": 8, "num_experts_per_tok": 2, "moe_intermediate_size": 16,
    "attention_chunk_size": 128, "n_shared_experts": null)");
  EXPECT_EQ(mixers_of(mimo) + feed_forwards_of(mimo), "fssfdeee");
  EXPECT_EQ(mimo.layer(1).kv_heads, 8);
  EXPECT_EQ(mimo.layer(1).head_dim, 96);
  EXPECT_TRUE(mimo.layer(1).attention_sinks && !mimo.layer(3).attention_sinks);

  const ModelSpec gemma = from_config("gemma4_text", R"(, "attention_k_eq_v": true, "num_global_key_value_heads": 1)");
  EXPECT_EQ(mixers_of(gemma), "sssf");
  EXPECT_EQ(gemma.layer(3).head_dim, 512);
  EXPECT_EQ(gemma.layer(3).kv_heads, 1);

  const ModelSpec v4 = from_config("deepseek_v4", R"(, "compress_ratios": [0, 4, 128, 4, 0], "head_dim": 64,
    "q_lora_rank": 32, "o_groups": 2, "o_lora_rank": 16, "index_n_heads": 2, "index_head_dim": 8, "index_topk": 4,
    "n_routed_experts": 8, "num_experts_per_tok": 2, "moe_intermediate_size": 16, "n_shared_experts": 1,
    "expert_dtype": "fp4", "quantization_config": {"quant_method": "fp8"})");
  EXPECT_TRUE(v4.layer(3).compressed.sparse && !v4.layer(2).compressed.sparse);
  EXPECT_EQ(v4.layer(2).compressed.ratio, 128);
  EXPECT_EQ(describe(v4.precision), "fp8, fp4 weights and fp8 activations in experts, bf16 cache");
}

TEST(HuggingFace, YarnLengthensTheContext) {
  const auto positions = [](const std::string& rope) {
    return from_config("qwen3", R"(, "max_position_embeddings": 40960, )" + rope).max_positions;
  };
  const std::string yarn = R"({"rope_type": "yarn", "factor": 4.0, "original_max_position_embeddings": 32768})";
  EXPECT_EQ(positions(R"("rope_scaling": )" + yarn), 131072);
  EXPECT_EQ(positions(R"("rope_parameters": {"full_attention": )" + yarn + "}"), 131072);
  EXPECT_EQ(positions(R"("rope_scaling": {"type": "yarn", "factor": 2})"), 81920);
  EXPECT_EQ(positions(R"("rope_scaling": {"rope_type": "llama3", "factor": 8})"), 40960);
}

TEST(HuggingFace, ANewTypeCanBeReadAsAKnownOne) {
  EXPECT_THAT(refusal_of([] { from_config("qwen9"); }), says("read_as: qwen3"));
  EXPECT_THAT(refusal_of([] { from_config("new", R"(, "kv_lora_rank": 8)"); }), says("read_as: deepseek_v3"));
  EXPECT_THAT(refusal_of([] { from_config("new", R"(, "architectures": ["Olmo2ForCausalLM"])"); }),
              says("read_as: olmo2"));
  const Folder folder;
  const std::string model = "model=" + folder.write("config.json", R"({"model_type": "new", )" + widths + "}");
  const ModelSpec read = step_of(clean, {model, "model.read_as=qwen3"}).model;
  EXPECT_TRUE(read.layer(0).qk_norm);
  EXPECT_THAT(read.caveats, ::testing::Contains(::testing::HasSubstr("read as qwen3")));
  EXPECT_THAT(refusal(clean, {model, "model.read_as=qwenn3"}), says("did you mean 'qwen3'"));
  EXPECT_THAT(refusal(clean, {"model.read_as=qwen3"}), says("Hugging Face config"));
}

TEST(HuggingFace, AFeatureThatWeLackIsNamed) {
  const std::string types = R"(, "layer_types": ["full_attention", "conv2d", "full_attention", "full_attention"])";
  EXPECT_THAT(refusal_of([&] { from_config("qwen3", types); }), says("does not model layers of type 'conv2d'"));
}

}  // namespace
}  // namespace streamsim::loading
