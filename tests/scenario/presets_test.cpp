#include "config/presets.h"

#include <map>

#include "frontends/common/read_cluster.h"
#include "frontends/model/model_facts.h"
#include "frontends/model/spec/read_model.h"
#include "frontends/model/spec/read_model_step.h"
#include "scenario/loading.h"

namespace streamsim::loading {
namespace {

std::vector<Tier> tiers_with(const Words& settings) { return load(clean, settings).cluster.device.tiers; }

TEST(Presets, AllLoadUnderTheirOwnNames) {
  ASSERT_GE(presets().size(), 17);
  for (const Preset& preset : presets()) {
    const std::string name(preset.name);
    if (preset.folder == software_folder)
      EXPECT_EQ(load_software(name).name, name);
    else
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
  EXPECT_NEAR(device.capacity.real() / (1 << 30), 79.18, 1e-6);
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
  EXPECT_THAT(tiers_with({"cluster.device.interconnect=[]", "parallel.tp=1"}), ::testing::IsEmpty());
}

TEST(Devices, MistakesAreNamed) {
  const std::string open_tier = "{bandwidth: 1 GB/s, latency: 0}";
  EXPECT_THAT(refusal(clean, {"cluster.device.interconnect.1.devices=12"}), says("12", "multiple of 8"));
  EXPECT_THAT(refusal(clean, {"cluster.device.interconnect.0=" + open_tier}), says("only the last"));
  EXPECT_THAT(refusal(clean, {"cluster.device.matrix.bf17=1 TFLOP/s"}), says("did you mean 'bf16'"));
  EXPECT_THAT(refusal(clean, {"cluster.device={sms: 4}"}), says("'memory' is missing"));
  EXPECT_THAT(refusal(clean, {"cluster.network.bandwidth=400"}), says("unit"));
  for (const std::string ratio : {"0.5", "'4:1'", "[4]"})
    EXPECT_THAT(refusal(clean, {"cluster.network.oversubscription=" + ratio}), says("such as 4 for 4:1"));
}

TEST(Presets, HaveTheirPublishedParameterCounts) {
  // In billions, as on the model cards; without vision towers and draft heads.
  const std::map<std::string, double> published{
      {"qwen3-235b-a22b", 235}, {"qwen3-30b-a3b", 30.5}, {"qwen3-next-80b-a3b", 80}, {"qwen3.5-27b", 27},
      {"deepseek-v3", 671},     {"deepseek-v3.2", 671},  {"deepseek-v2-lite", 15.7}, {"mixtral-8x7b", 46.7},
      {"gpt-oss-120b", 116.8},  {"gpt-oss-20b", 20.9},   {"llama-4-scout", 109},     {"gemma-3-27b", 27},
      {"phi-4", 14.7},          {"glm-4.5-air", 106},    {"nemotron-h-56b", 56},     {"gpt2", 0.124}};
  for (const auto& [name, billions] : published)
    EXPECT_NEAR(facts_of(load_model(name)).parameters / 1e9, billions, 0.012 * billions) << name;
  // As transformers builds them.
  const std::map<std::string, std::int64_t> built{{"kimi-k2", 1'026'408'209'408},
                                                  {"glm-5", 743'911'199'232},
                                                  {"minimax-m2.5", 228'689'748'992},
                                                  {"qwen3.5-397b-a17b", 396'346'350'336},
                                                  {"qwen3-vl-8b", 8'190'735'360},
                                                  {"gemma-4-26b-a4b", 25'233'141'760},
                                                  {"nemotron-3-nano-30b-a3b", 31'577'937'344},
                                                  {"nemotron-3-super-120b", 120'668'687'360},
                                                  {"deepseek-v4-flash", 284'332'230'231},
                                                  {"mimo-v2-flash", 308'778'768'832}};
  for (const auto& [name, parameters] : built) EXPECT_EQ(facts_of(load_model(name)).parameters, parameters) << name;
  EXPECT_NEAR(facts_of(load_model("mixtral-8x7b")).active_parameters / 1e9, 12.9, 0.05);
  EXPECT_NEAR(facts_of(load_model("Qwen/Qwen3-235B-A22B")).active_parameters / 1e9, 22, 0.5);
}

}  // namespace
}  // namespace streamsim::loading
