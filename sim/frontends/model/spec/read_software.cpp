#include "config/extends.h"
#include "config/quantities.h"
#include "config/values.h"
#include "frontends/common/sections.h"
#include "frontends/model/spec/read_serving.h"

namespace streamsim {
namespace {

bool as_fused(const Node& node) { return as_choice(node, attention_names) == 0; }

DType as_gradient_format(const Node& node) { return as_choice(node, gradient_names) == 0 ? DType::fp32 : DType::bf16; }

double as_speed(const Node& node) {
  const double speed = as_number(node);
  if (speed <= 0 || speed > 2) refuse_value(node, "a number above 0, and at most 2");
  return speed;
}

double as_passes(const Node& node) {
  const double passes = as_number(node);
  if (passes < 0.1 || passes > 10) refuse_value(node, "a number from 0.1 to 10");
  return passes;
}

}  // namespace

Software read_software(const Node& node, const Software& usual) {
  const Node map = expand(node);
  const Fields fields(map, keys::software);
  // Presets and files always have a name.
  Software software = fields.find("name") ? Software{} : usual;
  fields.read("name", software.name, as_text);
  fields.read("description", software.description, as_text);
  fields.read("attention", software.fused_attention, as_fused);
  fields.read("fusion", software.fusion, one_of<Fusion>(fusion_names));
  fields.read("keeps_activation", software.keeps_activation, as_flag);
  fields.read("all_reduce", software.all_reduce, one_of<Backend>(backend_names));
  fields.read("overlap", software.overlap, read_overlap);
  fields.read("gradients", software.gradients, as_gradient_format);
  fields.read("host_time", software.host_time, as_time);
  fields.read("collective_speed", software.collective_speed, as_speed);
  fields.read("attention_speed", software.attention_speed, as_speed);
  fields.read("pointwise_passes", software.pointwise_passes, as_passes);
  fields.read("sequence_time", software.sequence_time, as_time);
  fields.read("launch_time", software.launch_time, as_time);
  fields.read("request_time", software.request_time, as_time);
  fields.read("max_batch", software.max_batch, as_batch_limit);
  fields.read("max_batch_tokens", software.max_batch_tokens, as_batch_limit);
  fields.read("memory_fraction", software.memory_fraction, as_memory_fraction);
  fields.read("preempts", software.preempts, as_flag);
  if (software.name.empty()) software.name = "custom";
  return software;
}

}  // namespace streamsim
