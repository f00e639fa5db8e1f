// Writes a checkpoint's formats as the model's `precision`: the commonest narrow one, and the exceptions to it.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "config/syntax/parse.h"
#include "config/syntax/source.h"
#include "config/values.h"
#include "frontends/model/huggingface/config.h"
#include "frontends/model/huggingface/quantization/modules.h"
#include "frontends/model/spec/read_model.h"

namespace streamsim {
namespace {

std::optional<Node> quantization_of(Translation& t) {
  std::optional<Node> config;
  for (const char* key : {"quantization_config", "compression_config", "quantization"})
    if (!config) config = t.get(key);
  // ModelOpt keeps its settings in a file beside the config, which may have a summary of them.
  const Node* method = config ? config->find("quant_method") : nullptr;
  const std::filesystem::path file = t.config().source->name;
  const std::filesystem::path beside = file.parent_path() / "hf_quant_config.json";
  std::error_code ignored;
  const bool is_modelopt = method != nullptr && method->text.starts_with("modelopt");
  const bool has_its_settings =
      config && !is_modelopt && (config->find("quant_algo") || config->find("moe_quant_algo"));
  if (!has_its_settings && file.filename() == "config.json" && std::filesystem::exists(beside, ignored)) {
    if (config && !is_modelopt)
      t.add_caveat("The formats are those of hf_quant_config.json, and config.json's own are left aside.");
    config = parse_file(read_file(beside, t.config().where()));
  }
  const Node* nested = config ? config->find("quantization") : nullptr;
  if (nested != nullptr && nested->is_map()) return *nested;
  return config;
}

ModelSpec layers_so_far(const Translation& t) {
  Node map = t.model();
  if (map.find(config_caveats)) map.take(config_caveats);
  ModelSpec model{.hidden = as_size(*map.find("hidden"))};
  read_layers(Fields(map, keys::model), model);
  return model;
}

Format commonest_narrow(const ModuleFormats& formats, const Format& wide) {
  std::map<Format, int> counts{{wide, 0}};
  for (const auto& layer : formats.layers)
    for (const auto& [module, format] : layer)
      if (is_narrow(format.weights)) ++counts[format];
  return std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; })->first;
}

// Modules that depart in the same layers share a rule.
std::vector<FormatRule> departures(const ModuleFormats& formats, const Precision& precision, const Format& wide) {
  std::map<std::pair<Module, Format>, std::vector<int>> layers_with;
  std::map<Module, std::size_t> present;
  for (int layer = 0; layer < std::ssize(formats.layers); ++layer) {
    for (const auto& [module, format] : formats.layers[layer]) {
      ++present[module];
      const bool is_spared = precision.experts_only && module != Module::experts;
      if (format != (is_spared ? wide : Format{precision})) layers_with[{module, format}].push_back(layer);
    }
  }
  if (formats.head != wide) layers_with[{Module::head, formats.head}];
  std::vector<FormatRule> rules;
  for (auto& [key, layers] : layers_with) {
    if (layers.size() == present[key.first]) layers.clear();
    const FormatRule wanted{{}, layers, key.second};
    auto rule = std::ranges::find_if(
        rules, [&](const FormatRule& each) { return each.layers == wanted.layers && each.format == wanted.format; });
    if (rule == rules.end()) rule = rules.insert(rule, wanted);
    rule->modules.push_back(key.first);
  }
  return rules;
}

Precision precision_of(Translation& t) {
  // Servers run fp32 checkpoints in 16 bits.
  const auto is_half = [&](const char* key) { return t.get(key) && t.need(key).text == "float16"; };
  const DType base = is_half("torch_dtype") || is_half("dtype") ? DType::fp16 : DType::bf16;
  const std::optional<Node> config = quantization_of(t);
  if (!config) return {{base, base}, base};

  Scheme scheme = read_scheme(*config, base);
  if (const auto experts = t.get("expert_dtype");
      experts && experts->text == "fp4" && scheme.experts.weights == DType::fp8)
    scheme.experts = {DType::fp4, DType::fp8, 32};
  const ModelSpec model = layers_so_far(t);
  ModuleFormats formats = formats_by_module(scheme, model, t.names);
  if (const Node* tied = t.model().find("tied_embeddings"); tied != nullptr && as_flag(*tied))
    formats.head = scheme.wide;
  if (!scheme.caveat.empty()) t.add_caveat(scheme.caveat);
  if (!formats.unplaced.empty())
    t.add_caveat(
        fmt::format("The checkpoint's quantization config has {} that this version cannot place, such as {}, so the "
                    "weights may differ in size.",
                    counted(std::ssize(formats.unplaced), "module name"), quote(formats.unplaced.front())));

  Precision precision{commonest_narrow(formats, scheme.wide)};
  if (!is_narrow(precision.weights) && (is_narrow(scheme.linear.weights) || is_narrow(scheme.experts.weights)))
    t.add_caveat("The checkpoint's quantization config narrows none of this model's layers, so all are in 16 bits.");
  precision.kv_cache = scheme.kv_cache.value_or(precision.base());
  precision.experts_only = is_narrow(precision.weights) && std::ranges::all_of(formats.layers, [](const auto& layer) {
                             return std::ranges::none_of(layer, [](const auto& each) {
                               return each.first != Module::experts && is_narrow(each.second.weights);
                             });
                           });
  precision.except = departures(formats, precision, scheme.wide);
  if (precision.activations == DType::int4) give_up(*config, "int4 activations");
  return precision;
}

Node keys_of(const Translation& t, const Format& format) {
  Node map = t.config().derived(Node::Kind::map);
  map.put("weights", t.scalar(name_of(format.weights)));
  map.put("activations", t.scalar(name_of(format.activations)));
  if (format.scale_group != Format::usual_group)
    map.put("scale_group",
            t.scalar(format.scale_group == Format::per_channel ? "channel" : std::to_string(format.scale_group)));
  if (format.scale_bytes > 0) map.put("scale_bytes", t.scalar(fmt::format("{}", format.scale_bytes)));
  return map;
}

Node keys_of(const Translation& t, const FormatRule& rule) {
  Node map = keys_of(t, rule.format);
  Node list = t.config().derived(Node::Kind::list);
  for (const Module module : rule.modules) list.children.push_back(t.scalar(spelled(module, module_names)));
  map.put("modules", list);
  list.children.clear();
  for (const int layer : rule.layers) list.children.push_back(t.scalar(std::to_string(layer)));
  if (!rule.layers.empty()) map.put("layers", list);
  return map;
}

}  // namespace

void translate_precision(Translation& t) {
  try {
    const Precision precision = precision_of(t);
    t.set("precision", keys_of(t, precision));
    t.set("precision.kv_cache", name_of(precision.kv_cache));
    if (precision.experts_only) t.turn_on("precision.experts_only");
    Node rules = t.config().derived(Node::Kind::list);
    for (const FormatRule& rule : precision.except) rules.children.push_back(keys_of(t, rule));
    if (!rules.children.empty()) t.set("precision.except", std::move(rules));
  } catch (const Unreadable& unreadable) {
    t.set(unread_quantization, unreadable.cause);
  }
}

}  // namespace streamsim
