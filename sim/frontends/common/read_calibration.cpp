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

// Only a mistake pays for the list of names, as a sweep reads its device at every point.
void refuse_unknown_key(const Node& node, const KernelModel& model) {
  Words names;
  for (const Parameter& parameter : model.parameters) names.emplace_back(parameter.name);
  const Fields refuses(node, join(names, " "));
}

std::vector<double> read_values(const Node& node, const KernelModel& model) {
  const auto is_a_parameter = [&](const Node& child) {
    return std::ranges::count(model.parameters, child.key, &Parameter::name) > 0;
  };
  if (!std::ranges::all_of(as_map(node), is_a_parameter)) refuse_unknown_key(node, model);

  std::vector<double> values;
  for (const Parameter& parameter : model.parameters) {
    const Node* given = node.find(parameter.name);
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

Fields fields_by_model(const Node& node) {
  Words names;
  for (const KernelModel* model : kernel_models()) names.emplace_back(model->name);
  return {node, join(names, " ")};
}

}  // namespace

Calibration read_calibration(const Node& node) {
  const Fields fields = fields_by_model(node);
  Calibration calibration;
  for (const KernelModel* model : kernel_models())
    if (const Node* values = fields.find(model->name)) calibration.emplace(model->name, read_values(*values, *model));
  // A slowdown that was measured with no interference beside it has all of that in it already.
  if (const Node* overlap = fields.find(overlap_model.name);
      overlap && overlap->find("slowdown") && !overlap->find("interference"))
    calibration.find(overlap_model.name)->second.back() = overlap_model.parameters.back().least;
  return calibration;
}

std::map<std::string, double, std::less<>> read_errors(const Node& node) {
  const Fields fields = fields_by_model(node);
  std::map<std::string, double, std::less<>> errors;
  for (const KernelModel* model : kernel_models())
    if (const Node* error = fields.find(model->name)) errors.emplace(model->name, std::min(as_amount(*error), 1.0));
  return errors;
}

}  // namespace streamsim
