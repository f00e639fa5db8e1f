#include <fmt/core.h>

#include "config/quantities.h"
#include "config/values.h"
#include "cost/kernel_model.h"
#include "frontends/common/read_cluster.h"

namespace streamsim {
namespace {

double read_value(const Node& node, const Parameter& parameter) {
  constexpr double rounding = 1e-3;  // files hold four digits
  const double value = parameter.unit == Parameter::seconds ? seconds(as_time(node)) : as_number(node);
  if (value < parameter.least * (1 - rounding) || value > parameter.most * (1 + rounding))
    refuse_value(node,
                 fmt::format("from {} to {}", parameter.text_of(parameter.least), parameter.text_of(parameter.most)));
  return std::clamp(value, parameter.least, parameter.most);
}

std::vector<double> read_values(const Node& node, const KernelModel& model) {
  Words names;
  for (const Parameter& parameter : model.parameters) names.emplace_back(parameter.name);
  const Fields fields(node, join(names, " "));
  std::vector<double> values;
  for (const Parameter& parameter : model.parameters) {
    const Node* given = fields.find(parameter.name);
    if (!given || !given->is_list()) {
      values.insert(values.end(), parameter.knots, given ? read_value(*given, parameter) : parameter.typical);
      continue;
    }
    if (std::ssize(given->children) != parameter.knots)
      refuse_value(*given, fmt::format("one value, or a list of {}", parameter.knots));
    for (const Node& knot : given->children) values.push_back(read_value(knot, parameter));
  }
  return values;
}

}  // namespace

Calibration read_calibration(const Node& node) {
  Words names;
  for (const KernelModel* model : kernel_models()) names.emplace_back(model->name);
  const Fields fields(node, join(names, " "));
  Calibration calibration;
  for (const KernelModel* model : kernel_models())
    if (const Node* values = fields.find(model->name)) calibration.emplace(model->name, read_values(*values, *model));
  return calibration;
}

}  // namespace streamsim
