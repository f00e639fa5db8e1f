#include "scenario/presets.h"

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

std::string mixers_of(const ModelSpec& model) {
  std::string letters;
  for (const Layer& layer : model.layers) letters += layer.mixer == Mixer::sliding ? 's' : 'f';
  return letters;
}

std::vector<Tier> tiers_with(const Words& settings) { return load(clean, settings).cluster.device.tiers; }

TEST(Presets, AllLoadUnderTheirOwnNames) {
  ASSERT_GE(presets().size(), 17);
  for (const Preset& preset : presets()) {
    const std::string name(preset.name);
    EXPECT_EQ(preset.folder == "devices" ? load_device(name).name : load_model(name).name, name);
  }
}

TEST(Presets, AreFoundByHubIdButNotByPartOfAName) {
  EXPECT_EQ(find_preset("models", "meta-llama/Llama-2-7b-hf")->name, "llama-2-7b");
  EXPECT_EQ(find_preset("models", "mistral-7b-v0.1")->name, "mistral-7b");
  EXPECT_FALSE(find_preset("models", "checkpoints/qwen3-32b"));
  EXPECT_FALSE(find_preset("models", "qwen3"));
  EXPECT_FALSE(find_preset("devices", "qwen3-32b"));
}

TEST(Devices, H100HasItsDataSheet) {
  const Device device = load_device("h100-sxm");
  EXPECT_DOUBLE_EQ(device.matrix[DType::bf16].per_second, 989e12);
  EXPECT_EQ(device.capacity.count, 80LL << 30);
  EXPECT_EQ(device.sms, 132);
  ASSERT_EQ(device.tiers.size(), 2);
  EXPECT_EQ(device.tiers[0].devices, 8);
  EXPECT_EQ(device.tiers[1].devices, 0);
  EXPECT_FALSE(device.price_per_hour);
}

TEST(Devices, TheClusterChangesTheTiers) {
  const auto tiers = tiers_with({"cluster.devices_per_node=4", "cluster.network.bandwidth=100 Gb/s"});
  EXPECT_EQ(tiers.at(0).devices, 4);
  EXPECT_DOUBLE_EQ(tiers.at(1).bandwidth.per_second, 12.5e9);
  EXPECT_EQ(tiers.at(1).latency, microseconds(5));

  const std::string one_node =
      "cluster.device.interconnect=[{devices: 4, bandwidth: 1 GB/s, latency: 0, topology: mesh}]";
  EXPECT_THAT(refusal(clean, {one_node}), says("8 devices", "joins only 4"));
  const auto joined = tiers_with({one_node, "cluster.network={bandwidth: 2 GB/s, latency: 7 us}"});
  EXPECT_EQ(joined.at(0).topology, Topology::mesh);
  EXPECT_EQ(joined.at(1).latency, microseconds(7));
  EXPECT_THAT(tiers_with({"cluster.device.interconnect=[]", "parallel.tp=1"}), testing::IsEmpty());
}

TEST(Devices, MistakesAreNamed) {
  const std::string open_tier = "{bandwidth: 1 GB/s, latency: 0}";
  EXPECT_THAT(refusal(clean, {"cluster.device.interconnect.1.devices=12"}), says("12", "multiple of 8"));
  EXPECT_THAT(refusal(clean, {"cluster.device.interconnect.0=" + open_tier}), says("only the last"));
  EXPECT_THAT(refusal(clean, {"cluster.device.matrix.bf17=1 TFLOP/s"}), says("did you mean 'bf16'"));
  EXPECT_THAT(refusal(clean, {"cluster.device={sms: 4}"}), says("'memory' is missing"));
  EXPECT_THAT(refusal(clean, {"cluster.network.bandwidth=400"}), says("unit"));
}

TEST(Models, InlineFormHasDefaultsAndPatterns) {
  const std::string tiny = "model={layers: 5, hidden: 64, heads: 4, ffn: 128, vocab: 100}";
  const ModelSpec model = step_of(clean, {tiny}).model;
  EXPECT_EQ(model.kv_heads, 4);
  EXPECT_EQ(model.head_dim, 16);
  EXPECT_TRUE(model.gated_mlp);
  EXPECT_EQ(mixers_of(model), "fffff");
  EXPECT_EQ(mixers_of(step_of(clean, {tiny, "model.window=8"}).model), "sssss");
  EXPECT_EQ(mixers_of(step_of(clean, {tiny, "model.window=8", "model.mixers=[sliding, full]"}).model), "sfsfs");
  EXPECT_THAT(refusal(clean, {tiny, "model.mixers=sliding"}), says("needs a 'window'"));
  EXPECT_THAT(refusal(clean, {tiny, "model.kv_heads=3"}), says("multiple of 'kv_heads'"));
  EXPECT_THAT(refusal(clean, {tiny, "model.heads=5"}), says("give 'head_dim'"));
  EXPECT_THAT(refusal(clean, {"model.layers=1e9"}), says("'layers'", "4,096"));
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

}  // namespace
}  // namespace streamsim::loading
