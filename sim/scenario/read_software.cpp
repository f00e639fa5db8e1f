#include <array>

#include "scenario/extends.h"
#include "scenario/quantities.h"
#include "scenario/sections.h"
#include "scenario/values.h"

namespace streamsim {
namespace {

bool as_fused(const Node& node) {
  constexpr auto names = std::to_array<std::string_view>({"fused", "unfused"});
  return as_choice(node, names) == 0;
}

DType as_gradient_format(const Node& node) {
  constexpr auto names = std::to_array<std::string_view>({"fp32", "bf16"});
  return as_choice(node, names) == 0 ? DType::fp32 : DType::bf16;
}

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
  const Fields fields(map,
                      "extends name description attention fused_activation all_reduce overlap gradients host_time "
                      "collective_speed attention_speed pointwise_passes");
  // Presets and files always have a name.
  Software software = fields.find("name") ? Software{} : usual;
  fields.read("name", software.name, as_text);
  fields.read("description", software.description, as_text);
  fields.read("attention", software.fused_attention, as_fused);
  fields.read("fused_activation", software.fused_activation, as_flag);
  fields.read("all_reduce", software.all_reduce, one_of<Backend>(backend_names));
  fields.read("overlap", software.overlap, read_overlap);
  fields.read("gradients", software.gradients, as_gradient_format);
  fields.read("host_time", software.host_time, as_time);
  fields.read("collective_speed", software.collective_speed, as_speed);
  fields.read("attention_speed", software.attention_speed, as_speed);
  fields.read("pointwise_passes", software.pointwise_passes, as_passes);
  if (software.name.empty()) software.name = "custom";
  return software;
}

}  // namespace streamsim
