#include <fmt/core.h>

#include "config/presets.h"
#include "config/quantities.h"
#include "config/syntax/parse.h"
#include "config/syntax/source.h"
#include "config/values.h"
#include "cost/stacks.h"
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
void refuse_unknown_key(const Node& node, const KernelModel& model, std::string_view other_keys) {
  Words names;
  for (const Parameter& parameter : model.parameters) names.emplace_back(parameter.name);
  if (!other_keys.empty()) names.emplace_back(other_keys);
  const Fields refuses(node, join(names, " "));
}

// A parameter that is left out takes `usual`. A curve may be one value, or a list of its knots.
std::vector<double> read_by_parameter(const Node& node, const KernelModel& model, std::string_view other_keys,
                                      double (*read)(const Node&, const Parameter&),
                                      double (*usual)(const Parameter&)) {
  const auto is_known = [&](const Node& child) {
    return std::ranges::count(model.parameters, child.key, &Parameter::name) > 0 || has_word(other_keys, child.key);
  };
  if (!std::ranges::all_of(as_map(node), is_known)) refuse_unknown_key(node, model, other_keys);
  std::vector<double> values;
  for (const Parameter& parameter : model.parameters) {
    const Node* given = node.find(parameter.name);
    if (!given || !given->is_list()) {
      values.insert(values.end(), parameter.knots, given ? read(*given, parameter) : usual(parameter));
      continue;
    }
    if (std::ssize(given->children) != parameter.knots)
      refuse_value(*given, fmt::format("one value, or a list of {}", parameter.knots));
    for (const Node& knot : given->children) values.push_back(read(knot, parameter));
  }
  return values;
}

std::vector<double> read_values(const Node& node, const KernelModel& model) {
  return read_by_parameter(node, model, "", read_value, [](const Parameter& parameter) { return parameter.typical; });
}

double read_factor(const Node& node, const Parameter& /*parameter*/) {
  const double factor = as_number(node);
  if (factor < 1 / largest_factor || factor > largest_factor) refuse_value(node, "a factor from 0.001 to 1000");
  return factor;
}

void read_formats(const Node& node, const std::string& stack, const KernelModel& model, Stacks& into) {
  static const std::string formats = join({kernel_format_names.begin(), kernel_format_names.end()}, " ");
  const Fields fields(node, formats);
  for (std::size_t format = 0; format < kernel_format_names.size(); ++format) {
    const Node* given = fields.find(kernel_format_names.at(format));
    if (!given) continue;
    into.push_back(
        {stack, model.name, static_cast<KernelFormat>(format),
         read_by_parameter(*given, model, "error served", read_factor, [](const Parameter&) { return 1.0; })});
    if (const Node* error = given->find("error")) into.back().error = std::min(as_amount(*error), 1.0);
    if (const Node* served = given->find("served")) into.back().served = as_flag(*served);
  }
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

std::shared_ptr<const Stacks> read_stacks(const Node& node) {
  Words names;
  for (const KernelModel* model : kernel_models())
    if (!model->by_stack.empty()) names.emplace_back(model->name);
  const std::string models = join(names, " ");
  Stacks stacks;
  for (const Node& stack : as_map(node)) {
    const Fields fields(stack, models);
    for (const KernelModel* model : kernel_models())
      if (const Node* formats = fields.find(model->name)) read_formats(*formats, canonical(stack.key), *model, stacks);
  }
  return std::make_shared<const Stacks>(std::move(stacks));
}

const Stacks& pooled_stacks() {
  static const std::shared_ptr<const Stacks> pooled = [] {
    const Node file = parse_file(make_source("<devices/stacks/pooled.yaml>", std::string(pooled_stacks_text())));
    return read_stacks(Fields(file, "stacks").need("stacks"));
  }();
  return *pooled;
}

}  // namespace streamsim
