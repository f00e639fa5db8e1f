#include <fmt/core.h>

#include "config/key_forms.h"
#include "frontends/model/spec/read_model.h"

namespace streamsim {
namespace {

DType as_format(const Node& node) { return one_of<DType>(format_names)(node); }

Precision from_word(DType format, const Precision& checkpoint) {
  const DType sixteen_bits = checkpoint.base() == DType::fp16 ? DType::fp16 : DType::bf16;
  Precision precision{.weights = format,
                      .activations = format == DType::int4 ? sixteen_bits : format,
                      .scale_group = format == checkpoint.weights ? checkpoint.scale_group : 0};
  precision.kv_cache = precision.base();
  return precision;
}

Precision from_map(const Fields& fields, const Precision& checkpoint) {
  Precision precision = checkpoint;
  fields.fill(precision, "weights");
  if (precision.weights != checkpoint.weights) precision.scale_group = 0;
  if (fields.find("weights") && !is_narrow(precision.weights)) {
    precision.activations = precision.weights;
    precision.experts_only = false;
  }
  fields.fill(precision, "activations");
  if (checkpoint.kv_cache == checkpoint.base()) precision.kv_cache = precision.base();
  fields.fill(precision);
  return precision;
}

}  // namespace

// clang-format off
namespace keys {

constexpr std::string_view as_saved = "The checkpoint's";
constexpr Key precision_keys[] = {
  {"weights", format, into<&Precision::weights>,
   "The same as `activations`, or narrower. 16 or 32 bits here set the activations too", as_saved},
  {"activations", format, into<&Precision::activations>,
   "Of the arithmetic, which the device must have; not `int4`", as_saved},
  {"kv_cache", format, into<&Precision::kv_cache>, "Of the cache", as_saved},
  {"experts_only", flag, into<&Precision::experts_only>, "Only routed experts take the narrow formats", as_saved},
  {"scale_group", count, into<&Precision::scale_group>,
   "Narrow weights that share a scale", "The checkpoint's; else [the format's](models.md#precision)"}};
constexpr Section precision{"precision", precision_keys};

}  // namespace keys
// clang-format on

Precision read_training_precision(const Node& node) {
  if (!node.is_scalar() || !has_word("bf16 fp16 fp32 fp8", canonical(node.text)))
    refuse_value(node, "bf16, fp16, fp32 or fp8 in training");
  return from_word(as_format(node), {});
}

Precision read_precision(const Node& node, const ModelSpec& model) {
  if (!node.is_map()) return from_word(as_format(node), model.precision);
  const Fields fields(node, keys::precision);
  const Precision precision = from_map(fields, model.precision);
  if (precision.activations == DType::int4)
    refuse(fields.need("activations"), "int4 only stores weights; give 'activations' a wider format");
  if (precision.weights != precision.activations && bits_of(precision.weights) >= bits_of(precision.activations))
    refuse(node, fmt::format("{} weights cannot go with {} activations; 'weights' must be the same as 'activations', "
                             "or narrower",
                             name_of(precision.weights), name_of(precision.activations)));
  if (precision.experts_only && model.experts.count == 0)
    refuse(fields.need("experts_only"), "'experts_only' needs a model with experts");
  if (precision.experts_only && !is_narrow(precision.weights))
    refuse(fields.need("experts_only"), "'experts_only' needs 'weights' of fewer than 16 bits");
  if (precision.scale_group > 0 && !is_narrow(precision.weights))
    refuse(fields.need("scale_group"), "'scale_group' needs 'weights' of fewer than 16 bits");
  return precision;
}

}  // namespace streamsim
