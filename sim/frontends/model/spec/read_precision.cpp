#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <vector>

#include "config/key_forms.h"
#include "frontends/model/spec/read_model.h"

namespace streamsim {
namespace {

DType as_format(const Node& node) { return one_of<DType>(format_names)(node); }

std::int64_t as_scale_group(const Node& node) {
  if (canonical(node.text) == "tensor") return Format::per_tensor;
  return canonical(node.text) == "channel" ? Format::per_channel : as_size(node);
}

double as_scale_bytes(const Node& node) {
  const double bytes = as_number(node);
  if (bytes <= 0 || bytes > 16) refuse_value(node, "a number above 0, and at most 16");
  return bytes;
}

void check_format(const Fields& fields, const Format& format) {
  if (format.activations == DType::int4)
    refuse(fields.need("activations"), "int4 only stores weights; give 'activations' a wider format");
  if (format.weights != format.activations && bits_of(format.weights) >= bits_of(format.activations))
    refuse(fields.node(), fmt::format("{} weights cannot go with {} activations; 'weights' must be the same as "
                                      "'activations', or narrower",
                                      name_of(format.weights), name_of(format.activations)));
  if (const Node* key = fields.find_any("scale_group scale_bytes"); key != nullptr && !is_narrow(format.weights))
    refuse(*key, fmt::format("'{}' needs 'weights' of fewer than 16 bits", key->key));
}

// Words for several modules, each with the first and the last of them.
constexpr auto module_words = keys::adding(module_names, "attention", "mlp", "shared_experts");
constexpr auto module_groups = std::to_array<std::pair<Module, Module>>(
    {{Module::q, Module::indexer}, {Module::gate, Module::down}, {Module::shared_gate, Module::shared_down}});

std::vector<Module> read_modules(const Node& node) {
  std::set<Module> modules;
  for (const Node& item : as_items(node)) {
    const std::size_t word = as_choice(item, module_words);
    const auto [first, last] = word < module_names.size()
                                   ? std::pair(static_cast<Module>(word), static_cast<Module>(word))
                                   : module_groups.at(word - module_names.size());
    for (auto each = static_cast<int>(first); each <= static_cast<int>(last); ++each)
      modules.insert(static_cast<Module>(each));
  }
  if (modules.empty()) refuse_value(node, "a list of at least one module");
  return {modules.begin(), modules.end()};
}

FormatRule read_rule(const Node& node) {
  const Fields fields(node, keys::format_rule);
  FormatRule rule;
  if (!fields.find_any("modules layers")) refuse(node, "say what this format is for, with 'modules' or 'layers'");
  for (int each = 0; each < static_cast<int>(Module::head); ++each) rule.modules.push_back(static_cast<Module>(each));
  fields.read("modules", rule.modules, read_modules);
  fields.read("layers", rule.layers, list_of<int>(Count{0, limits::layers - 1}));
  if (fields.find("layers") && rule.layers.empty()) refuse_value(fields.need("layers"), "a list of at least one layer");
  fields.require(rule.format, "weights");
  if (!is_narrow(rule.format.weights)) rule.format.activations = rule.format.weights;
  fields.fill(rule.format);
  check_format(fields, rule.format);
  return rule;
}

std::vector<FormatRule> read_rules(const Node& node) {
  if (node.is_null()) return {};
  if (std::ssize(as_items(node)) > limits::layer_rules)
    refuse_value(node, fmt::format("a list of at most {} items", limits::layer_rules));
  return list_of<FormatRule>(read_rule)(node);
}

Precision from_word(DType format, const Precision& checkpoint) {
  const DType sixteen_bits = checkpoint.base() == DType::fp16 ? DType::fp16 : DType::bf16;
  Precision precision{format == checkpoint.weights ? Format{checkpoint} : Format{format}};
  precision.activations = format == DType::int4 ? sixteen_bits : format;
  precision.kv_cache = precision.base();
  return precision;
}

Precision from_map(const Fields& fields, const Precision& checkpoint) {
  Precision precision = checkpoint;
  Format& format = precision;
  fields.fill(format, "weights");
  if (format.weights != checkpoint.weights) {
    format = {format.weights, format.activations};
    std::erase_if(precision.except, [](const FormatRule& rule) { return is_narrow(rule.format.weights); });
  }
  if (fields.find("weights") && !is_narrow(format.weights)) {
    format.activations = format.weights;
    precision.experts_only = false;
    precision.except.clear();
  }
  fields.fill(format);
  if (fields.find("activations"))  // no module's arithmetic stays narrower than that
    for (FormatRule& rule : precision.except)
      if (bits_of(rule.format.activations) < bits_of(format.activations)) rule.format.activations = format.activations;
  if (checkpoint.kv_cache == checkpoint.base()) precision.kv_cache = precision.base();
  const std::vector<FormatRule> inherited = precision.except;
  fields.fill(precision);
  if (fields.find("except") && !precision.except.empty())
    precision.except.insert(precision.except.begin(), inherited.begin(), inherited.end());
  return precision;
}

bool names_a_module(const FormatRule& rule, const ModelSpec& model) {
  if (std::ranges::count(rule.modules, Module::head) > 0 && !model.tied_embeddings) return true;
  for (int index = 0; index < std::ssize(model.layers); ++index)
    if ((rule.layers.empty() || std::ranges::count(rule.layers, index) > 0) &&
        std::ranges::any_of(rule.modules, [&](Module module) { return model.layer(index).has(module); }))
      return true;
  return false;
}

}  // namespace

// clang-format off
namespace keys {

constexpr std::string_view as_saved = "The checkpoint's";
constexpr std::array<std::string_view, 2> scale_words{"tensor", "channel"};
constexpr Form scale_count{Form::Scalar::count, "count|`tensor`|`channel`", scale_words};
constexpr Key number_format_keys[] = {
  {"weights", format, into<&Format::weights>,
   "The same as `activations`, or narrower. 16 or 32 bits here set the activations too", as_saved},
  {"activations", format, into<&Format::activations>,
   "Of the arithmetic, which the device must have; not `int4`", as_saved},
  {"scale_group", scale_count, into<&Format::scale_group, as_scale_group>,
   "Narrow weights that share a scale; 16384 is blocks of 128 x 128",
   "The checkpoint's; else [the format's](models.md#precision)"},
  {"scale_bytes", number, into<&Format::scale_bytes, as_scale_bytes>,
   "Of one scale, with its zero point", "The checkpoint's; else [the format's](models.md#precision)"}};
constexpr Section number_format{"number_format", number_format_keys};

constexpr Key precision_keys[] = {
  {"kv_cache", format, into<&Precision::kv_cache>, "Of the cache", as_saved},
  {"experts_only", flag, into<&Precision::experts_only>, "Only routed experts take the narrow formats", as_saved},
  {"except", list(map(format_rule)), into<&Precision::except, read_rules>,
   "Linear layers with [formats of their own](scenarios.md#formats-by-module)", as_saved}};
constexpr Section precision{"precision", precision_keys, {&number_format}};

constexpr Key format_rule_keys[] = {
  {"modules", list(choice(module_words)), custom, "The linear layers that this item is for", "All but `head`"},
  {"layers", list(count), custom, "Only in these layers, from 0. Those beyond the depth are skipped", "All"}};
constexpr Section format_rule{"format_rule", format_rule_keys, {&number_format}};

}  // namespace keys
// clang-format on

Precision read_training_precision(const Node& node) {
  if (!node.is_scalar() || !has_word("bf16 fp16 fp32 fp8", canonical(node.text)))
    refuse_value(node, "bf16, fp16, fp32 or fp8 in training");
  return from_word(as_format(node), {});
}

Precision read_saved_precision(const Node& node, const ModelSpec& model) {
  if (!node.is_map()) return from_word(as_format(node), model.precision);
  const Fields fields(node, keys::precision);
  const Precision precision = from_map(fields, model.precision);
  check_format(fields, precision);
  if (precision.experts_only && !model.has(FeedForward::experts))
    refuse(fields.need("experts_only"), "'experts_only' needs a model with experts");
  if (precision.experts_only && !is_narrow(precision.weights))
    refuse(fields.need("experts_only"), "'experts_only' needs 'weights' of fewer than 16 bits");
  return precision;
}

// A model's own rules may outlive their layers when it is shortened, but one in the scenario is meant to do something.
Precision read_precision(const Node& node, const ModelSpec& model) {
  const Precision precision = read_saved_precision(node, model);
  const Node* items = node.find("except");
  if (items == nullptr || items->is_null()) return precision;
  for (const Node& item : as_items(*items)) {
    const FormatRule rule = read_rule(item);
    if (!names_a_module(rule, model))
      refuse(item, fmt::format("these layers of {} have none of these modules{}", model.name,
                               model.tied_embeddings ? ", and its head is tied to the embedding" : ""));
    if (bits_of(rule.format.weights) > bits_of(precision.base()))
      refuse(item, fmt::format("wide modules are in the model's {}, and cannot be wider", name_of(precision.base())));
  }
  return precision;
}

}  // namespace streamsim
