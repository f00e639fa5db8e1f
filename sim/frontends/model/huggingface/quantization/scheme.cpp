#include "frontends/model/huggingface/quantization/scheme.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "config/fields.h"
#include "config/values.h"

namespace streamsim {
namespace {

const Node* given(const Node& map, std::string_view key) {
  const Node* value = map.find(key);
  return value != nullptr && !value->is_null() ? value : nullptr;
}

std::span<const Node> children_at(const Node& map, std::string_view key) {
  return given(map, key) ? std::span<const Node>(map.find(key)->children) : std::span<const Node>();
}

std::string word_at(const Node& map, std::string_view key) {
  return given(map, key) ? canonical(map.find(key)->text) : "";
}

Node key_of(const Node& child) { return child.derived(Node::Kind::scalar, child.key); }

std::int64_t block_size(const Node& sides) {
  if (as_list(sides).size() != 2) refuse_value(sides, "the two sides of a block");
  return std::min(Format::per_tensor, as_size(sides.children[0]) * as_size(sides.children[1]));
}

std::int64_t group_size(const Node& map, std::int64_t fallback = Format::usual_group) {
  const Node* size = given(map, "group_size");
  if (!size) return fallback;
  return size->text == "-1" ? Format::per_channel : as_size(*size);
}

DType dtype_by_bits(const Node& map, std::string_view bits_key) {
  const std::string bits = word_at(map, bits_key);
  const bool floats = word_at(map, "type") == "float";
  if (bits == "8") return floats ? DType::fp8 : DType::int8;
  if (bits == "4") return floats ? DType::fp4 : DType::int4;
  give_up(map, fmt::format("quantization to {} bits", quote(bits)));
}

void set_all(Scheme& scheme, const Format& format) { scheme.linear = scheme.experts = format; }

// By ModelOpt's name for it.
Format modelopt_format(const Node& map, std::string_view key, const Format& wide) {
  using enum DType;
  const std::string algorithm = word_at(map, key);
  if (algorithm.empty() || has_word("unquantized none", algorithm)) return wide;
  if (algorithm == "fp8") return {fp8, fp8, Format::per_tensor};
  if (algorithm == "fp8_per_channel_per_token") return {fp8, fp8, Format::per_channel};
  if (has_word("fp8_pb_wo fp8_block_scales", algorithm)) return {fp8, fp8, std::int64_t{128} * 128};
  if (algorithm == "mxfp8") return {fp8, fp8, 32};
  if (has_word("nvfp4 nvfp4_awq", algorithm)) return {fp4, fp4, group_size(map, 16)};
  if (algorithm == "w4a16_nvfp4") return {fp4, wide.activations, group_size(map, 16)};
  if (algorithm == "w4a8_nvfp4_fp8") return {fp4, fp8, group_size(map, 32)};
  if (algorithm == "w4a16_mxfp4") return {fp4, wide.activations, 32};
  if (has_word("w4a8_mxfp4_fp8 w4a8_mxfp4_mxfp8", algorithm)) return {fp4, fp8, 32};
  if (algorithm == "w4a16_awq") return {int4, wide.activations, group_size(map)};
  if (algorithm == "w4a8_awq") return {int4, fp8, group_size(map)};
  if (algorithm == "w8a8_sq_per_channel") return {int8, int8, Format::per_channel};
  give_up(map, fmt::format("{} {}", key, quote(algorithm)));
}

void add_modelopt_layers(const Node& config, Scheme& scheme) {
  for (const Node& layer : children_at(config, "quantized_layers"))
    scheme.patterns.push_back({key_of(layer), modelopt_format(layer, "quant_algo", scheme.wide)});
}

Format compressed_format(const Node& group, const Node& weights, const Format& wide) {
  Format format{dtype_by_bits(weights, "num_bits"), wide.activations, group_size(weights)};
  if (const Node* inputs = given(group, "input_activations")) format.activations = dtype_by_bits(*inputs, "num_bits");
  if (const Node* block = given(weights, "block_structure")) format.scale_group = block_size(*block);
  if (word_at(weights, "strategy") == "channel") format.scale_group = Format::per_channel;
  if (word_at(weights, "strategy") == "tensor") format.scale_group = Format::per_tensor;
  if (format.weights == DType::int4 && word_at(weights, "symmetric") == "true") format.scale_bytes = 2;
  return format;
}

// A target is a class, a name or a regular expression, and a class yields to the other two.
void compressed_tensors(const Node& config, Scheme& scheme) {
  const Node* sparsity = given(config, "sparsity_config");
  if (sparsity != nullptr && !has_word("dense", word_at(*sparsity, "format")) && !sparsity->children.empty())
    give_up(*sparsity, "sparsity_config");
  std::optional<Format> of_experts;
  for (const Node& group : children_at(config, "config_groups")) {
    const Node* weights = given(group, "weights");
    if (!weights && !given(group, "input_activations")) give_up(group, "config_groups, of which one has no 'weights'");
    if (!weights) continue;  // it narrows attention's operands
    const Format format = compressed_format(group, *weights, scheme.wide);
    const Node* targets = given(group, "targets");
    if (!targets) set_all(scheme, format);
    for (const Node& target : targets ? as_items(*targets) : std::span<const Node>()) {
      if (as_text(target) == "Linear") {
        set_all(scheme, format);
        // The head is a Linear like any other, unless the config ignores it.
        if (word_at(config, "quant_method") == "compressed_tensors" && given(config, "ignore"))
          scheme.patterns.insert(scheme.patterns.begin(), {target.derived(Node::Kind::scalar, "lm_head"), format});
      } else if (target.text.ends_with("MoE") || target.text.ends_with("Experts")) {
        of_experts = format;
      } else if (target.text == "Embedding") {
        scheme.caveat = "The checkpoint quantizes its embedding, which is counted in 16 bits here.";
      } else {
        scheme.patterns.push_back({target, format});
      }
    }
  }
  scheme.experts = of_experts.value_or(scheme.experts);
}

void modelopt(const Node& config, Scheme& scheme) {
  if (word_at(config, "quant_algo") != "mixed_precision") {
    if (!config.find("quant_algo") && given(config, "config_groups")) return compressed_tensors(config, scheme);
    if (!config.find("quant_algo")) give_up(config, "ModelOpt settings, which have no 'quant_algo'");
    return set_all(scheme, modelopt_format(config, "quant_algo", scheme.wide));
  }
  if (given(config, "quantized_layers")) return add_modelopt_layers(config, scheme);
  if (!given(config, "config_groups")) give_up(config, "mixed precision, which has no 'quantized_layers'");
  compressed_tensors(config, scheme);
}

void gptq(const Node& config, Scheme& scheme) {
  const Format format{dtype_by_bits(config, "bits"), scheme.wide.activations, group_size(config)};
  if (!given(config, "modules_in_block_to_quantize")) set_all(scheme, format);
  for (const Node& stage : children_at(config, "modules_in_block_to_quantize"))
    for (const Node& name : as_items(stage)) scheme.patterns.push_back({name, format});
  if (word_at(config, "lm_head") == "true") scheme.patterns.push_back({key_of(*config.find("lm_head")), format});
  // Of these regular expressions the first that matches wins, and one after "-:" leaves its modules wide.
  const std::span<const Node> rules = children_at(config, "dynamic");
  for (const Node& rule : std::vector<Node>(rules.rbegin(), rules.rend())) {
    Format own{given(rule, "bits") ? dtype_by_bits(rule, "bits") : format.weights, format.activations,
               group_size(rule, format.scale_group)};
    if (rule.key.starts_with("-:")) own = scheme.wide;
    const bool has_sign = rule.key.starts_with("-:") || rule.key.starts_with("+:");
    scheme.patterns.push_back({rule.derived(Node::Kind::scalar, "re:" + rule.key.substr(has_sign ? 2 : 0)), own});
  }
  if (word_at(config, "lm_head") != "true")
    scheme.patterns.push_back({config.derived(Node::Kind::scalar, "lm_head"), scheme.wide});
}

// Blocks of 64 have a scale in fp32 or, quantised again, in a byte and a little more.
void bitsandbytes(const Node& config, Scheme& scheme) {
  scheme.caveat = "bitsandbytes is timed as other kernels of its width are, and its own are much slower.";
  if (word_at(config, "load_in_8bit") == "true")
    return set_all(scheme, {DType::int8, DType::int8, Format::per_channel});
  const double scale_bytes = word_at(config, "bnb_4bit_use_double_quant") == "true" ? 1 + 4.0 / 256 : 4;
  set_all(scheme, {DType::int4, scheme.wide.activations, 64, scale_bytes});
}

// A list has the stages of a quantisation in several steps.
const Node* quark_operand(const Node& spec, std::string_view key) {
  const Node* operand = given(spec, key);
  if (!operand || operand->children.empty()) return nullptr;
  if (!operand->is_list()) return operand;
  return word_at(operand->children.back(), "is_scale_quant") == "true" ? &operand->children.front()
                                                                       : &operand->children.back();
}

DType quark_dtype(const Node& operand, DType wide) {
  const std::string dtype = word_at(operand, "dtype");
  if (dtype.starts_with("fp8")) return DType::fp8;
  if (dtype == "fp4") return DType::fp4;
  if (has_word("int8 uint8", dtype)) return DType::int8;
  if (has_word("int4 uint4", dtype)) return DType::int4;
  if (!has_word("bfloat16 float16", dtype)) give_up(operand, "dtype " + quote(dtype));
  return wide;
}

Format quark_format(const Node& spec, const Format& wide) {
  const Node* weight = quark_operand(spec, "weight");
  if (!weight) return wide;
  const Node* inputs = quark_operand(spec, "input_tensors");
  Format format{quark_dtype(*weight, wide.weights), inputs ? quark_dtype(*inputs, wide.weights) : wide.activations};
  const std::string scales = word_at(*weight, "qscheme");
  if (!is_narrow(format.weights)) return wide;
  if (scales == "per_block" && given(*weight, "block_size"))
    format.scale_group = block_size(*weight->find("block_size"));
  else if (scales == "per_channel")
    format.scale_group = Format::per_channel;
  else
    format.scale_group = scales == "per_tensor" ? Format::per_tensor : group_size(*weight);
  return format;
}

void quark(const Node& config, Scheme& scheme) {
  const Node* global = given(config, "global_quant_config");
  if (!global) give_up(config, "Quark settings, which have no 'global_quant_config'");
  if (!children_at(config, "layer_type_quant_config").empty())
    give_up(*config.find("layer_type_quant_config"), "formats by a module's class");
  set_all(scheme, quark_format(*global, scheme.wide));
  for (const Node& own : children_at(config, "layer_quant_config"))
    scheme.patterns.push_back({key_of(own), quark_format(own, scheme.wide)});
  const Node* exported = given(config, "export");
  if (!children_at(config, "kv_cache_quant_config").empty() ||
      (exported && !children_at(*exported, "kv_cache_group").empty()))
    scheme.kv_cache = DType::fp8;
}

// ModelOpt may have narrowed the experts of such a checkpoint further.
void fp8(const Node& config, Scheme& scheme) {
  const Node* block = given(config, "weight_block_size");
  const bool is_microscaled = word_at(config, "quant_method") == "mxfp8";
  set_all(scheme, {DType::fp8, DType::fp8, block ? block_size(*block) : is_microscaled ? 32 : Format::per_tensor});
  if (!children_at(config, "modules_to_convert").empty())
    give_up(*config.find("modules_to_convert"), "'modules_to_convert'");
  if (word_at(config, "store_dtype") == "mxfp4") scheme.experts = {DType::fp4, DType::fp8, 32};
  if (given(config, "moe_quant_algo")) scheme.experts = modelopt_format(config, "moe_quant_algo", scheme.wide);
  add_modelopt_layers(config, scheme);
}

void read_method(const Node& config, Scheme& scheme) {
  const std::string method = word_at(config, "quant_method");
  if (has_word("fp8 mxfp8", method)) return fp8(config, scheme);
  if (method == "fbgemm_fp8") return set_all(scheme, {DType::fp8, DType::fp8, Format::per_channel});
  if (method == "nvfp4") return set_all(scheme, {DType::fp4, DType::fp4, group_size(config, 16)});
  if (has_word("awq gptq", method)) return gptq(config, scheme);
  if (method == "bitsandbytes") return bitsandbytes(config, scheme);
  if (method == "quark") return quark(config, scheme);
  if (method == "compressed_tensors") return compressed_tensors(config, scheme);
  if (method.starts_with("modelopt") || (method.empty() && config.find("quant_algo"))) return modelopt(config, scheme);
  if (method.empty()) give_up(config, config.key + ", which has no 'quant_method'");
  if (method != "mxfp4")
    give_up(*config.find("quant_method"), "quant_method " + quote(config.find("quant_method")->text));
  scheme.experts = {DType::fp4, scheme.wide.activations, 32};
}

void read_cache_format(const Node& config, Scheme& scheme) {
  for (const char* key : {"kv_cache_quant_algo", "kv_cache_scheme"}) {
    const Node* format = given(config, key);
    if (!format) continue;
    const std::string word = canonical(format->text);
    if (format->is_map())
      scheme.kv_cache = dtype_by_bits(*format, "num_bits");
    else if (word == "nvfp4")
      scheme.kv_cache = DType::fp4;
    else if (has_word("fp8 int8", word))
      scheme.kv_cache = word == "fp8" ? DType::fp8 : DType::int8;
    else if (word != "none")
      give_up(*format, fmt::format("{} {}", key, quote(format->text)));
  }
}

}  // namespace

void give_up(const Node& node, const std::string& what) {
  throw Unreadable{node.derived(Node::Kind::scalar, "this version cannot read the checkpoint's " + what)};
}

Scheme read_scheme(const Node& config, DType wide) {
  Scheme scheme{{wide, wide}, {wide, wide}, {wide, wide}};
  read_method(config, scheme);
  read_cache_format(config, scheme);
  // Over an fp8 checkpoint, ModelOpt's own list has what it left in fp8.
  const bool is_requantised =
      has_word("fp8 mxfp8", word_at(config, "quant_method")) && given(config, "quant_algo") != nullptr;
  for (const std::string_view key :
       {"modules_to_not_convert", "ignored_layers", "llm_int8_skip_modules", "exclude", "ignore", "exclude_modules"})
    if (const Node* list = given(config, key);
        list != nullptr && !(is_requantised && has_word("ignore exclude_modules", key)))
      for (const Node& item : as_items(*list)) scheme.patterns.push_back({item, scheme.wide});
  return scheme;
}

}  // namespace streamsim
