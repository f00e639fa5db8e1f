#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "config/fields.h"
#include "config/syntax/parse.h"
#include "config/syntax/source.h"
#include "config/values.h"
#include "frontends/model/huggingface/config.h"
#include "frontends/model/huggingface/translation.h"

namespace streamsim {
namespace {

constexpr std::int64_t whole_tensor = limits::size;

// Not yet an error, as the scenario may state the formats itself.
struct Unreadable {
  Node cause;
};

[[noreturn]] void give_up(const Node& node, const std::string& what) {
  throw Unreadable{node.derived(Node::Kind::scalar, "this version cannot read the checkpoint's " + what)};
}

const Node* given(const Node& map, std::string_view key) {
  const Node* value = map.find(key);
  return value != nullptr && !value->is_null() ? value : nullptr;
}

std::string word_at(const Node& map, std::string_view key) {
  return given(map, key) ? canonical(map.find(key)->text) : "";
}

std::int64_t block_size(const Node& sides) {
  if (as_list(sides).size() != 2) refuse_value(sides, "the two sides of a block");
  return std::min(whole_tensor, as_size(sides.children[0]) * as_size(sides.children[1]));
}

// -1 gives each output channel a scale, which is taken to cover `hidden` weights.
std::int64_t group_size(const Node& scheme, std::int64_t hidden) {
  const Node* size = given(scheme, "group_size");
  if (!size) return 0;
  return size->text == "-1" ? hidden : as_size(*size);
}

DType format_of(const Node& scheme, std::string_view bits_key) {
  const std::string bits = word_at(scheme, bits_key);
  const bool floats = word_at(scheme, "type") == "float";
  if (bits == "8") return floats ? DType::fp8 : DType::int8;
  if (bits == "4") return floats ? DType::fp4 : DType::int4;
  give_up(scheme, fmt::format("quantization to {} bits", quote(bits)));
}

void modelopt(const Node& config, std::int64_t hidden, Precision& precision) {
  const std::string algorithm = word_at(config, "quant_algo");
  precision.scale_group = group_size(config, hidden);
  if (has_word("fp8 fp8_per_channel_per_token", algorithm)) {
    precision.weights = precision.activations = DType::fp8;
    precision.scale_group = algorithm == "fp8" ? whole_tensor : hidden;
  } else if (has_word("nvfp4 w4a16_nvfp4", algorithm)) {
    precision.weights = DType::fp4;
    if (algorithm == "nvfp4") precision.activations = DType::fp4;
    if (precision.scale_group == 0) precision.scale_group = 16;
  } else if (has_word("w4a16_awq w4a8_awq", algorithm)) {
    precision.weights = DType::int4;
    if (algorithm == "w4a8_awq") precision.activations = DType::fp8;
  } else {
    give_up(config, "quant_algo " + quote(algorithm));
  }
}

void compressed_tensors(const Node& config, std::int64_t hidden, Precision& precision) {
  const Node* sparsity = given(config, "sparsity_config");
  if (sparsity != nullptr && !has_word("dense", word_at(*sparsity, "format")) && !sparsity->children.empty())
    give_up(*sparsity, "sparsity_config");
  const Node* groups = given(config, "config_groups");
  if (!groups || groups->children.empty()) return;  // only the cache is narrow
  const Node& group = groups->children.front();
  const Node* weights = given(group, "weights");
  const Node* targets = given(group, "targets");
  if (groups->children.size() > 1 || !weights || (targets != nullptr && as_names(*targets) != Words{"Linear"}))
    give_up(*groups, "config_groups, which do not treat all linear layers alike");
  precision.weights = format_of(*weights, "num_bits");
  if (const Node* inputs = given(group, "input_activations")) precision.activations = format_of(*inputs, "num_bits");
  precision.scale_group = group_size(*weights, hidden);
  if (const Node* block = given(*weights, "block_structure")) precision.scale_group = block_size(*block);
  if (word_at(*weights, "strategy") == "channel") precision.scale_group = hidden;
  if (word_at(*weights, "strategy") == "tensor") precision.scale_group = whole_tensor;
}

void read_method(const Node& config, std::int64_t hidden, Precision& precision) {
  const std::string method = word_at(config, "quant_method");
  if (method == "fp8") {
    precision.weights = precision.activations = DType::fp8;
    const Node* block = given(config, "weight_block_size");
    precision.scale_group = block ? block_size(*block) : whole_tensor;
  } else if (method == "mxfp4") {
    precision.weights = DType::fp4;
    precision.experts_only = true;
    precision.scale_group = 32;
  } else if (has_word("awq gptq", method)) {
    if (const Node* rules = given(config, "dynamic"); rules != nullptr && !rules->children.empty())
      give_up(*rules, "rules for single modules");
    precision.weights = format_of(config, "bits");
    precision.scale_group = group_size(config, hidden);
  } else if (method == "compressed_tensors") {
    compressed_tensors(config, hidden, precision);
  } else if (method.starts_with("modelopt") || (method.empty() && given(config, "quant_algo"))) {
    modelopt(config, hidden, precision);
  } else if (method.empty()) {
    give_up(config, config.key + ", which has no 'quant_method'");
  } else {
    give_up(*config.find("quant_method"), "quant_method " + quote(config.find("quant_method")->text));
  }
}

std::optional<DType> cache_format(const Node& config) {
  for (const char* key : {"kv_cache_scheme", "kv_cache_quant_algo"}) {
    const Node* scheme = given(config, key);
    if (!scheme) continue;
    if (scheme->is_map()) return format_of(*scheme, "num_bits");
    const std::string word = canonical(scheme->text);
    if (!has_word("fp8 int8 nvfp4", word)) give_up(*scheme, fmt::format("{} {}", key, quote(scheme->text)));
    if (word == "nvfp4") return DType::fp4;
    return word == "fp8" ? DType::fp8 : DType::int8;
  }
  return std::nullopt;
}

bool mentions(const std::string& module, std::string_view parts) {
  return std::ranges::any_of(split(parts, ' '),
                             [&](const std::string& part) { return module.find(part) != module.npos; });
}

// Wide in any case, too small to matter, or not part of the language model.
bool is_always_wide(std::string module) {
  module.erase(module.find_last_not_of("*$.") + 1);
  return module.ends_with("gate") || mentions(module,
                                              "lm_head embed router norm bias conv1d in_proj_a in_proj_b indexer "
                                              "a_log mtp vision visual multi_modal");
}

std::optional<std::int64_t> layer_of(const std::string& module) {
  constexpr std::string_view marker = "layers.";
  const std::size_t at = module.find(marker);
  if (at == std::string::npos) return std::nullopt;
  const std::string rest = module.substr(at + marker.size());
  const std::optional<double> index = parse_number(rest.substr(0, rest.find_first_not_of("0123456789")));
  return index ? std::optional(static_cast<std::int64_t>(std::min<double>(*index, limits::layers))) : std::nullopt;
}

// A list of modules left wide can be expressed where it changes nothing, or leaves the routed experts alone narrow.
bool spares_all_but_experts(const Node& list, const Translation& t) {
  const Node* first = nullptr;
  std::set<std::optional<std::int64_t>> wide_mixers;  // by layer; no index stands for all
  for (const Node& item : as_items(list)) {
    const std::string module = canonical(item.text);
    if (is_always_wide(module) || layer_of(module) >= t.layers()) continue;
    if (mentions(module, ".experts")) give_up(item, "mix of formats, which leaves some experts wide");
    if (!first) first = &item;
    if (mentions(module, "attn")) wide_mixers.insert(layer_of(module));
  }
  if (!first) return false;
  if (!t.model().find("experts") || (!wide_mixers.contains(std::nullopt) && std::ssize(wide_mixers) < t.layers()))
    give_up(*first, fmt::format("mix of formats, which leaves {} wide", quote(first->text)));
  return true;
}

std::optional<Node> quantization_of(Translation& t) {
  std::optional<Node> config;
  for (const char* key : {"quantization_config", "compression_config", "quantization"})
    if (!config) config = t.get(key);
  // ModelOpt may keep its settings in a file beside the config.
  const std::filesystem::path file = t.config().source->name;
  const std::filesystem::path beside = file.parent_path() / "hf_quant_config.json";
  std::error_code ignored;
  if (!config && file.filename() == "config.json" && std::filesystem::exists(beside, ignored))
    config = parse_file(read_file(beside, t.config().where()));
  if (config && given(*config, "quantization")) return *config->find("quantization");
  return config;
}

Precision precision_of(Translation& t) {
  // Servers run fp32 checkpoints in 16 bits.
  const bool is_half = word_at(t.config(), "torch_dtype") == "float16" || word_at(t.config(), "dtype") == "float16";
  const DType base = is_half ? DType::fp16 : DType::bf16;
  Precision precision{base, base, base};
  const std::optional<Node> config = quantization_of(t);
  if (!config) return precision;
  read_method(*config, as_size(*t.model().find("hidden")), precision);
  if (precision.activations == DType::int4) give_up(*config, "int4 activations");
  precision.kv_cache = cache_format(*config).value_or(precision.base());
  for (const char* key : {"modules_to_not_convert", "ignored_layers", "ignore", "exclude_modules"})
    if (const Node* list = given(*config, key); list != nullptr && is_narrow(precision.weights))
      precision.experts_only |= spares_all_but_experts(*list, t);
  return precision;
}

}  // namespace

void translate_precision(Translation& t) {
  try {
    const Precision precision = precision_of(t);
    t.set("precision.weights", name_of(precision.weights));
    t.set("precision.activations", name_of(precision.activations));
    t.set("precision.kv_cache", name_of(precision.kv_cache));
    if (precision.experts_only) t.turn_on("precision.experts_only");
    if (precision.scale_group > 0) t.set("precision.scale_group", std::to_string(precision.scale_group));
  } catch (const Unreadable& unreadable) {
    t.set(unread_quantization, unreadable.cause);
  }
}

}  // namespace streamsim
