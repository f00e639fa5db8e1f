#include "config/syntax/parse.h"
#include "config/syntax/source.h"
#include "frontends/model/huggingface/configs.h"
#include "frontends/model/model_facts.h"
#include "frontends/model/summary/describe.h"

namespace streamsim::loading {
namespace {

std::string quantized_as(const std::string& quantization) {
  const Precision precision =
      from_config("mixtral", moe_keys + R"(, "quantization_config": )" + quantization).precision;
  return fmt::format("{} {} {} {}{}", name_of(precision.weights), name_of(precision.activations),
                     name_of(precision.kv_cache), precision.scale_group, precision.experts_only ? " experts" : "");
}

ModelSpec quantized_llama(const std::string& quantization) {
  return from_config("llama", R"(, "quantization_config": )" + quantization);
}

std::string formats_of_llama(const std::string& quantization) {
  return describe(quantized_llama(quantization).precision);
}

std::string fp8_without(const std::string& modules) {
  return formats_of_llama(R"({"quant_method": "fp8", "ignored_layers": [)" + modules + "]}");
}

TEST(HuggingFace, ReadsQuantization) {
  EXPECT_EQ(quantized_as("null"), "fp16 fp16 fp16 0");
  EXPECT_EQ(quantized_as(R"({"quant_method": "fp8", "weight_block_size": [128, 128]})"), "fp8 fp8 bf16 16384");
  EXPECT_EQ(quantized_as(R"({"quant_method": "mxfp4"})"), "fp4 fp16 fp16 32 experts");
  EXPECT_EQ(quantized_as(R"({"quant_method": "awq", "bits": 4, "group_size": 128})"), "int4 fp16 fp16 128");
  EXPECT_EQ(quantized_as(R"({"quant_method": "gptq", "bits": 8, "group_size": -1})"), "int8 fp16 fp16 -1");
  EXPECT_EQ(quantized_as(R"({"quant_method": "modelopt", "quant_algo": "NVFP4", "kv_cache_quant_algo": "FP8",
    "ignore": ["lm_head", "model.layers.*.self_attn*", "model.layers.4*"]})"),
            "fp4 fp4 fp8 16 experts");
  EXPECT_EQ(quantized_as(R"({"quant_method": "compressed-tensors", "ignore": ["lm_head", "re:.*mlp.gate$"],
    "kv_cache_scheme": {"num_bits": 8, "type": "float"}, "config_groups": {"all": {"targets": ["Linear"],
    "weights": {"num_bits": 8, "type": "int", "strategy": "channel"}, "input_activations": {"num_bits": 8}}}})"),
            "int8 int8 fp8 -1");
  EXPECT_THAT(refusal_of([] { quantized_as(R"({"quant_method": "gptq", "bits": 3})"); }), says("'3' bits"));
  EXPECT_EQ(quantized_as(R"({"quant_method": "fbgemm_fp8"})"), "fp8 fp8 bf16 -1");
  EXPECT_EQ(quantized_as(R"({"quant_method": "mxfp8"})"), "fp8 fp8 bf16 32");
  EXPECT_EQ(quantized_as(R"({"quant_method": "nvfp4"})"), "fp4 fp4 bf16 16");
  EXPECT_EQ(quantized_as(R"({"quant_method": "bitsandbytes", "load_in_4bit": true})"), "int4 fp16 fp16 64");
  EXPECT_EQ(quantized_as(R"({"quant_method": "quark", "export": {"kv_cache_group": ["*k_proj"]}, "global_quant_config":
    {"weight": {"dtype": "fp4", "qscheme": "per_group", "group_size": 32}, "input_tensors": {"dtype": "fp4"}}})"),
            "fp4 fp4 fp8 32");
}

TEST(HuggingFace, DotsAroundAModulesNameChangeNothing) {
  EXPECT_EQ(fp8_without(R"("model.layers.0.")"), fp8_without(R"("model.layers.0")"));
  EXPECT_EQ(fp8_without(R"(".self_attn.")"), fp8_without(R"("self_attn")"));
  EXPECT_EQ(fp8_without(R"("mlp.down_proj.weight")"), fp8_without(R"("down_proj")"));
  EXPECT_NE(fp8_without(R"("self_attn")"), fp8_without(""));
}

TEST(HuggingFace, AnExpressionFindsAFamilysFusedModules) {
  const auto without = [](const std::string& pattern) {
    return describe(
        from_config("phi3", R"(, "quantization_config": {"quant_method": "fp8", "ignore": [")" + pattern + R"("]})")
            .precision);
  };
  EXPECT_EQ(without("re:.*(qkv_proj|o_proj)"), without("self_attn"));
}

TEST(HuggingFace, OnlyItsOwnKeyQuantizesAGptqHead) {
  const std::string gptq = R"({"quant_method": "gptq", "bits": 4, "group_size": 128, "lm_head": false)";
  EXPECT_EQ(formats_of_llama(gptq + R"(, "dynamic": {"lm_head": {}}})"), formats_of_llama(gptq + "}"));
}

TEST(HuggingFace, AnExpressionMayNotSplitALayersExperts) {
  EXPECT_THAT(refusal_of([] { quantized_as(R"({"quant_method": "fp8", "ignore": ["re:.*experts\\.0\\..*"]})"); }),
              says("among the experts"));
}

TEST(HuggingFace, AUsersExceptionsAddToTheCheckpoints) {
  const auto model = [](const std::string& keys) {
    Node node = parse_file(make_source("mine.yaml", "{extends: deepseek-v4-flash" + keys + "}"));
    node.key = "model";
    return read_model(node);
  };
  const ModelSpec saved = model("");
  EXPECT_EQ(model(", per_layer: [{layers: [0], compressed: {window: 256}}]").layer(2), saved.layer(2));
  EXPECT_NE(model(", per_layer: []").layer(2), saved.layer(2));
  EXPECT_THAT(refusal_of([&] { model(", per_layer: [{layers: [0], ffn: 64}]"); }), says("has a use for 'ffn'"));

  const auto precision = [&](const std::string& text) {
    return read_precision(parse_file(make_source("mine.yaml", text)), saved);
  };
  EXPECT_EQ(precision("except: [{modules: head, weights: bf16}]").except.size(), saved.precision.except.size() + 1);
  EXPECT_TRUE(precision("except: []").except.empty());
  EXPECT_THAT(refusal_of([&] { precision("except: [{modules: mlp, weights: int4}]"); }), says("none of these modules"));
}

TEST(HuggingFace, AnUnknownQuantizationNeedsAStatedPrecision) {
  const Folder folder;
  const std::string model = "model=" + folder.write("config.json", R"({"model_type": "llama", )" + widths + "}");
  folder.write("hf_quant_config.json", R"({"quantization": {"quant_algo": "NEW"}})");
  EXPECT_THAT(refusal(clean, {model}), says("hf_quant_config.json", "'new'", "precision:"));
  EXPECT_THAT(refusal(clean, {model, "precision.kv_cache=fp8"}), says("'new'"));
  EXPECT_EQ(step_of(clean, {model, "precision=int4"}).precision.weights, DType::int4);
}

TEST(Quantization, ExclusionsAreNamesGlobsOrExpressions) {
  EXPECT_EQ(fp8_without(R"("lm_head", "gate", "mlp.gate", "model.layers.4", "visual.blocks.0.mlp.up_proj",
    "vision_tower.layers.0.mlp", "mtp.layers.0.mlp.up_proj")"),
            "fp8, bf16 cache");
  EXPECT_EQ(fp8_without(R"("model.layers.0.self_attn")"), "fp8, fp16 in q/k/v/o of 1 layer, bf16 cache");
  EXPECT_EQ(fp8_without(R"("down_proj")"), "fp8, fp16 in down, bf16 cache");
  EXPECT_EQ(fp8_without(R"("*v_proj")"), "fp8, fp16 in v, bf16 cache");
  EXPECT_EQ(fp8_without(R"("*gate_up_proj")"), "fp8, fp16 in gate/up, bf16 cache");
  EXPECT_EQ(fp8_without(R"("model.language_model.layers.2.mlp*")"), "fp8, fp16 in gate/up/down of 1 layer, bf16 cache");
  EXPECT_EQ(fp8_without(R"x("re:model\\.layers\\.(?:0|3)\\..*o_proj$")x"), "fp8, fp16 in o of 2 layers, bf16 cache");
  EXPECT_THAT(refusal_of([] { fp8_without(R"x("re:^(?!.*mlp).*")x"); }), says("regular expression", "precision:"));
  EXPECT_THAT(quantized_llama(R"({"quant_method": "fp8", "ignore": ["model.layers.0.adapter"]})").caveats,
              ::testing::Contains(::testing::HasSubstr("'model.layers.0.adapter'")));
}

TEST(Quantization, OnlyListedModulesAreNarrow) {
  const ModelSpec model = quantized_llama(R"({"quant_method": "gptq", "bits": 4, "group_size": 128,
    "modules_in_block_to_quantize": [["self_attn.q_proj", "self_attn.k_proj"], ["self_attn.v_proj"]]})");
  const std::int64_t narrow = 4LL * 3 * 2048 * 2048;
  EXPECT_EQ(facts_of(with_formats(model, model.precision), model.precision).weight_bytes.count,
            2 * (facts_of(model).parameters - narrow) + narrow / 2 + narrow / 128 * 5 / 2);
}

TEST(Quantization, MixedCheckpointsKeepEachFormat) {
  EXPECT_EQ(formats_of_llama(R"({"quant_method": "modelopt", "quant_algo": "MIXED_PRECISION", "quantized_layers": {
    "model.layers.*.mlp": {"quant_algo": "NVFP4"}, "model.layers.1.self_attn.o_proj": {"quant_algo": "FP8"},
    "lm_head": {"quant_algo": "W4A16_NVFP4"}}})"),
            "fp4, fp16 in q/k/v, fp16 in o of 3 layers, fp8 in o of 1 layer, fp4 weights and fp16 activations in head, "
            "bf16 cache");
  EXPECT_EQ(formats_of_llama(R"({"quant_method": "compressed-tensors", "config_groups": {
    "a": {"targets": ["re:.*down_proj"], "weights": {"num_bits": 8}}, "b": {"targets": ["Linear"], "weights": {"num_bits": 4}}}})"),
            "int4 weights and fp16 activations, int8 weights and fp16 activations in down, fp16 cache");
  EXPECT_EQ(formats_of_llama(
                R"({"quant_method": "gptq", "bits": 4, "dynamic": {"-:.*attn.*": {}, "+:.*o_proj": {"bits": 8}}})"),
            "int4 weights and fp16 activations, fp16 in q/k/v/o, fp16 cache");
}

TEST(Quantization, TheExpertsOfALayerShareAFormat) {
  const auto without = [](const std::string& name) {
    return refusal_of([&] { quantized_as(R"({"quant_method": "fp8", "ignore": [")" + name + "\"]}"); });
  };
  EXPECT_EQ(without("model.layers.0.block_sparse_moe.experts"), "accepted");
  EXPECT_THAT(without("model.layers.0.block_sparse_moe.experts.3"), says("among the experts"));
  EXPECT_THAT(without("*.w2"), says("among the products"));
}

}  // namespace
}  // namespace streamsim::loading
