#include <fmt/core.h>

#include "config/values.h"
#include "frontends/common/sections.h"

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
  fields.read("weights", precision.weights, as_format);
  if (precision.weights != checkpoint.weights) precision.scale_group = 0;
  if (fields.find("weights") && !is_narrow(precision.weights)) {
    precision.activations = precision.weights;
    precision.experts_only = false;
  }
  fields.read("activations", precision.activations, as_format);
  if (checkpoint.kv_cache == checkpoint.base()) precision.kv_cache = precision.base();
  fields.read("kv_cache", precision.kv_cache, as_format);
  fields.read("experts_only", precision.experts_only, as_flag);
  fields.read("scale_group", precision.scale_group, as_size);
  return precision;
}

}  // namespace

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
