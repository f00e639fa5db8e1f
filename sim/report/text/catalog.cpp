#include "report/text/catalog.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/presets.h"
#include "frontends/common/read_cluster.h"
#include "frontends/model/model_facts.h"
#include "frontends/model/spec/read_model.h"
#include "frontends/model/spec/read_model_step.h"
#include "frontends/model/summary/describe.h"
#include "report/studies/calibration.h"
#include "report/text/layout.h"
#include "report/views.h"

namespace streamsim {
namespace {

// A row for each key that has a value, spelled as --set takes it. A key whose default is in words has none until it
// leaves its initialiser.
template <class Spec>
void add_keys(Table& table, const Section& keys, const Spec& spec, const std::string& path = "") {
  keys.for_each_key([&](const Key& key) {
    const std::string name = path + std::string(key.name);
    if (key.form.section != nullptr) return add_keys(table, *key.form.section, spec, name + ".");
    if (key.member.owner != initial<Spec> || key.form.scalar == Form::Scalar::text) return;  // the title has those
    const std::string value = key.member.write(key.form, &spec);
    const bool is_unset =
        !key.fallback.empty() && key.fallback != required && value == key.member.write(key.form, initial<Spec>());
    if (!value.empty() && !is_unset) table.add({name, value, key.plain_meaning()});
  });
}

void add_peaks(Table& table, std::string_view key, const ByDType<OpRate>& rates) {
  for (const DType dtype : all_dtypes)
    if (rates[dtype].per_second > 0)
      table.add({fmt::format("{}.{}", key, name_of(dtype)), to_text(rates[dtype]), "Peak"});
}

std::string title_of(const std::string& title, const std::string& description) {
  return paragraph(title, "") + (description.empty() ? "" : paragraph(description));
}

std::string role_of(const KindInfo& kind) {
  constexpr std::array names{"compute", "comm", "pack", "unpack", "host"};
  return names.at(static_cast<std::size_t>(kind.role));
}

std::string features_of(const ModelSpec& model) {
  Words features;
  keys::model.for_each_key([&](const Key& key) {
    if (key.form.scalar == Form::Scalar::flag && key.member.owner == initial<ModelSpec> &&
        key.member.write(key.form, &model) == "true")
      features.emplace_back(key.name);
  });
  if (model.experts.bias) features.emplace_back("experts.bias");
  return features.empty() ? "none" : join(features);
}

std::string describe(const LatentSpec& latent, std::int64_t heads) {
  std::string text =
      fmt::format("{} over a latent of {} + {}", counted(heads, "head"), latent.kv_rank, latent.rope_dim);
  if (latent.q_rank > 0) text += fmt::format(", queries of rank {}", with_commas(latent.q_rank));
  if (latent.index_heads > 0) text += ", an indexer that picks " + counted(latent.index_top_k, "token");
  return text;
}

std::string describe(const ExpertsSpec& experts) {
  std::string text =
      fmt::format("{} of {}, each {} wide", experts.top_k, counted(experts.count, "expert"), with_commas(experts.ffn));
  if (experts.top_groups < experts.groups)
    text += fmt::format(", from {} of {} groups", experts.top_groups, experts.groups);
  if (experts.shared_ffn > 0) text += fmt::format(", and shared experts {} wide", with_commas(experts.shared_ffn));
  return text;
}

void add_layer_kinds(Table& table, const ModelSpec& model) {
  const auto add = [&](const char* name, auto kind, auto half, const std::string& sizes) {
    if (const std::int64_t count = std::ranges::count(model.layers, kind, half))
      table.add({name, fmt::format("{}: {}", counted(count, "layer"), sizes)});
  };
  const std::string heads = fmt::format("{} and {} of width {}", counted(model.heads, "head"),
                                        counted(model.kv_heads, "KV head"), model.head_dim);
  add("Full attention", Mixer::full, &Layer::mixer, heads);
  add("Sliding attention", Mixer::sliding, &Layer::mixer, heads + ", a window of " + counted(model.window, "token"));
  add("Chunked attention", Mixer::chunked, &Layer::mixer, heads + ", chunks of " + counted(model.chunk, "token"));
  add("Latent attention", Mixer::latent, &Layer::mixer, describe(model.latent, model.heads));
  add("Linear attention", Mixer::linear, &Layer::mixer,
      fmt::format("{} of width {} and {} of width {}", counted(model.linear.key_heads, "key head"),
                  model.linear.key_dim, counted(model.linear.value_heads, "value head"), model.linear.value_dim));
  add("Mamba", Mixer::mamba, &Layer::mixer,
      fmt::format("{} of width {} in {}, a state of {}", counted(model.mamba.heads, "head"), model.mamba.head_dim,
                  counted(model.mamba.groups, "group"), model.mamba.state));
  add("Dense MLP", FeedForward::dense, &Layer::feed_forward, with_commas(model.ffn) + " wide");
  add("Experts", FeedForward::experts, &Layer::feed_forward, describe(model.experts));
}

std::string mixers_of(const ModelSpec& model) {
  Words names;
  for (std::size_t kind = 0; kind < static_cast<std::size_t>(Mixer::none); ++kind)
    if (model.has(static_cast<Mixer>(kind))) names.emplace_back(mixer_names.at(kind));
  return join(names);
}

std::string overlap_of(const Software& software) {
  Words names;
  for (const Rewrite rewrite : software.overlap) names.emplace_back(name_of(rewrite));
  return names.empty() ? "none" : join(names);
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
  Table table("lrrrrlrlr");
  table.add({"Model", "Parameters", "Active", "Layers", "Hidden", "Mixers", "Experts", "Weights", "KV a token"});
  for (const Preset& preset : presets()) {
    if (preset.folder != "models") continue;
    const ModelSpec model = load_model(std::string(preset.name));
    const ModelFacts facts = facts_of(model);
    table.add({std::string(preset.name), fmt::format("{:.2f} B", facts.parameters / 1e9),
               fmt::format("{:.2f} B", facts.active_parameters / 1e9), with_commas(std::ssize(model.layers)),
               with_commas(model.hidden), mixers_of(model),
               model.experts.count == 0 ? "" : fmt::format("{} of {}", model.experts.top_k, model.experts.count),
               std::string(name_of(model.precision.weights)), to_text(facts.kv_bytes_per_token)});
  }
  return table.text() + paragraph("The KV cache is counted in bf16, with no window.");
}

std::string list_software() {
  Table table("lllw");
  table.add({"Software", "Gradients", "Overlap", "Description"});
  for (const Preset& preset : presets()) {
    if (preset.folder != software_folder) continue;
    const Software software = load_software(std::string(preset.name));
    table.add({software.name, std::string(name_of(software.gradients)), overlap_of(software), software.description});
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
  Table table("llw");
  add_peaks(table, "matrix", device.matrix);
  add_peaks(table, "vector", device.vector);
  add_keys(table, keys::device, device);
  for (std::size_t tier = 0; tier < device.tiers.size(); ++tier)
    add_keys(table, keys::tier, device.tiers[tier], fmt::format("interconnect.{}.", tier));
  return title_of("Device " + device.name, device.description) + table.text() + parameter_tables(device);
}

std::string show(const ModelSpec& model) {
  const ModelFacts facts = facts_of(model);
  Table table("lw");
  table.add({"Parameters", with_commas(facts.parameters)});
  if (facts.active_parameters != facts.parameters)
    table.add({"Active", with_commas(facts.active_parameters) + " for each token"});
  table.add({"Layers", with_commas(std::ssize(model.layers))});
  table.add({"Hidden", with_commas(model.hidden)});
  add_layer_kinds(table, model);
  table.add({"Vocabulary", with_commas(model.vocab)});
  if (model.max_positions) table.add({"Positions", with_commas(*model.max_positions)});
  table.add({"Features", features_of(model)});
  table.add({"Checkpoint", describe(model.precision)});
  table.add({"Weights", to_text(bytes_of(facts.parameters, DType::bf16)) + " in bf16"});
  table.add({"KV cache", to_text(facts.kv_bytes_per_token) + " a token in bf16"});
  if (facts.state_bytes > Bytes{}) table.add({"State", to_text(facts.state_bytes) + " a sequence"});
  return paragraph("Model " + model.name, "") + table.text();
}

std::string show(const Software& software) {
  Table table("llw");
  add_keys(table, keys::software, software);
  return title_of("Software " + software.name, software.description) + table.text();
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
