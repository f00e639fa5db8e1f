#include "report/catalog.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/calibration.h"
#include "report/layout.h"
#include "scenario/presets.h"
#include "workload/model_facts.h"

namespace streamsim {
namespace {

std::string peaks(const ByDType<OpRate>& rates) {
  Words listed;
  for (const DType dtype : all_dtypes)
    if (rates[dtype].per_second > 0) listed.push_back(fmt::format("{} {}", name_of(dtype), to_text(rates[dtype])));
  return join(listed);
}

std::string describe(const Tier& tier) {
  return fmt::format("{} each way for each device, {} latency, a {} of {}", to_text(tier.bandwidth),
                     to_text(tier.latency), tier.topology == Topology::mesh ? "mesh" : "switch",
                     tier.devices == 0 ? "any size" : counted(tier.devices, "device"));
}

std::string role_of(const KindInfo& kind) {
  constexpr std::array names{"compute", "comm", "pack", "unpack"};
  return names.at(static_cast<std::size_t>(kind.role));
}

std::string features_of(const ModelSpec& model) {
  Words features{model.gated_mlp ? "gated MLP" : "plain MLP"};
  if (model.tied_embeddings) features.emplace_back("tied embeddings");
  if (model.qk_norm) features.emplace_back("norms on q and k");
  if (model.qkv_bias) features.emplace_back("bias on q, k and v");
  if (model.out_bias) features.emplace_back("bias on the attention output");
  if (model.mlp_bias) features.emplace_back("bias in the MLP");
  if (const auto sliding = std::ranges::count(model.layers, Mixer::sliding, &Layer::mixer))
    features.push_back(fmt::format("a window of {} in {}", counted(model.window, "token"), counted(sliding, "layer")));
  return join(features);
}

}  // namespace

std::string list_devices() {
  Table table("lrrrrrl");
  table.add({"Device", "bf16 matrix", "Memory", "Bandwidth", "Link", "Linked devices", "Calibrated"});
  for (const Preset& preset : presets()) {
    if (preset.folder != "devices") continue;
    const Device device = load_device(std::string(preset.name));
    const Tier link = device.tiers.empty() ? Tier{} : device.tiers.front();
    table.add({std::string(preset.name), to_text(device.matrix[DType::bf16]), to_text(device.capacity),
               to_text(device.memory_bandwidth), to_text(link.bandwidth), with_commas(link.devices),
               device.calibration.empty() ? "no" : "yes"});
  }
  return table.text();
}

std::string list_models() {
  Table table("lrrrrrr");
  table.add({"Model", "Parameters", "Layers", "Hidden", "Heads", "KV heads", "KV a token (bf16)"});
  for (const Preset& preset : presets()) {
    if (preset.folder != "models") continue;
    const ModelSpec model = load_model(std::string(preset.name));
    const ModelFacts facts = facts_of(model);
    table.add({std::string(preset.name), fmt::format("{:.2f} B", facts.parameters / 1e9),
               with_commas(std::ssize(model.layers)), with_commas(model.hidden), with_commas(model.heads),
               with_commas(model.kv_heads), to_text(facts.kv_bytes_per_token)});
  }
  return table.text();
}

std::string list_operators() {
  Table table("llw");
  table.add({"Operator", "Role", "Does"});
  for (const KindInfo& kind : operator_kinds())
    table.add({std::string(kind.name), role_of(kind), std::string(kind.summary)});
  return table.text();
}

std::string show(const Device& device) {
  Table table("lw");
  if (!device.description.empty()) table.add({"Description", device.description});
  table.add({"Matrix peaks", peaks(device.matrix)});
  table.add({"Vector peaks", peaks(device.vector)});
  table.add({"Memory", fmt::format("{} at {}", to_text(device.capacity), to_text(device.memory_bandwidth))});
  if (device.l2 > Bytes{}) table.add({"L2", to_text(device.l2)});
  table.add({"SMs", with_commas(device.sms)});
  int number = 0;
  for (const Tier& tier : device.tiers) table.add({fmt::format("Tier {}", ++number), describe(tier)});
  table.add({"Sync overhead", to_text(device.sync_overhead)});
  if (device.price_per_hour) table.add({"Price", dollars(*device.price_per_hour) + " an hour"});
  return paragraph("Device " + device.name, "") + table.text() + parameter_tables(device);
}

std::string show(const ModelSpec& model) {
  const ModelFacts facts = facts_of(model);
  Table table("lw");
  table.add({"Parameters", with_commas(facts.parameters)});
  table.add({"Layers", with_commas(std::ssize(model.layers))});
  table.add({"Hidden", with_commas(model.hidden)});
  table.add({"Attention", fmt::format("{} and {} of width {}", counted(model.heads, "head"),
                                      counted(model.kv_heads, "KV head"), model.head_dim)});
  table.add({"Feed-forward", with_commas(model.ffn)});
  table.add({"Vocabulary", with_commas(model.vocab)});
  if (model.max_positions) table.add({"Positions", with_commas(*model.max_positions)});
  table.add({"Features", features_of(model)});
  table.add({"Weights", to_text(bytes_of(facts.parameters, DType::bf16)) + " in bf16"});
  table.add({"KV cache", to_text(facts.kv_bytes_per_token) + " a token in bf16"});
  return paragraph("Model " + model.name, "") + table.text();
}

std::string show(const KindInfo& kind) {
  Table table("lw");
  table.add({"Does", std::string(kind.summary)});
  table.add({"Role", role_of(kind)});
  if (!kind.keys.empty()) table.add({"Own keys", join(split(kind.keys, ' '))});
  if (kind.ops_per_element > 0) table.add({"Vector operations", fmt::format("{} an element", kind.ops_per_element)});
  return fmt::format("Operator {}\n{}", kind.name, table.text());
}

}  // namespace streamsim
