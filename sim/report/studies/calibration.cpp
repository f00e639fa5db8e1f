#include "report/studies/calibration.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cost/collectives/measured_range.h"
#include "report/export/csv.h"
#include "report/json/json_writer.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

std::string percent_if_any(std::optional<double> error) { return error ? percent(*error) : ""; }

std::string text_of(const Parameter& parameter, std::span<const double> knots) {
  Words values;
  for (const double knot : knots) values.push_back(parameter.text_of(knot));
  return values.size() == 1 ? values[0] : "[" + join(values) + "]";
}

// A factor of 1 is left out, unless it replaces another that the file may inherit.
Words factors_in_words(const KernelModel& model, std::span<const double> factors, std::span<const double> inherited) {
  const auto is_one = [](double factor) { return factor == 1; };
  Words words;
  for (std::size_t index = 0; index < model.parameters.size(); ++index) {
    const std::span<const double> knots = Fit(model.parameters, factors).knots(index);
    if (std::ranges::all_of(knots, is_one) &&
        std::ranges::all_of(Fit(model.parameters, inherited).knots(index), is_one))
      continue;
    Words each;
    for (const double knot : knots) each.push_back(fmt::format("{}", knot));
    const bool is_level = std::ranges::min(knots) == std::ranges::max(knots);
    words.push_back(fmt::format("{}: {}", model.parameters[index].name, is_level ? each[0] : "[" + join(each) + "]"));
  }
  return words;
}

// The network has an error of its own, in its measured range. One error stands for all collectives, measured or not.
std::optional<double> error_to_state(const ModelFit& fit) {
  const auto& [node, network] = fit.measured_range;
  const std::optional<double> error = network ? node.value_or(MeasuredRange{}).error : fit.errors().held_apart;
  return fit.unmeasured.empty() ? error : std::max(error.value_or(0), fit.unmeasured_error);
}

std::string range_entry(std::string_view key, const std::optional<MeasuredRange>& range) {
  if (!range) return "";
  if (range->is_empty()) return fmt::format("  {}: {{}}\n", key);
  return fmt::format("  {}: {{min_bytes: {} B, max_bytes: {} B, min_ranks: {}, max_ranks: {}{}}}\n", key,
                     range->min_bytes.count, range->max_bytes.count, range->min_ranks, range->max_ranks,
                     range->error ? fmt::format(", error: {:.3f}", *range->error) : "");
}

MeasuredRanges ranges_in(const std::vector<ModelFit>& fits) {
  const auto found = std::ranges::find(fits, &collective_model, &ModelFit::model);
  return found == fits.end() ? MeasuredRanges{} : found->measured_range;
}

std::string range_section(const MeasuredRanges& ranges) {
  const std::string text = range_entry("node", ranges.node) + range_entry("network", ranges.network);
  return text.empty() ? text : "measured_range:\n" + text;
}

std::string range_table(const MeasuredRanges& ranges) {
  Table table("lw");
  if (ranges.node) table.add({"Inside a node", to_text(*ranges.node)});
  if (ranges.network) table.add({"Between nodes", to_text(*ranges.network)});
  return section("Measured range of NCCL; a run warns outside it", table.text());
}

std::string calibration_section(const std::vector<ModelFit>& fits) {
  std::string text;
  Words errors;
  for (const ModelFit& fit : fits) {
    if (!fit.stack.empty()) continue;
    const std::optional<double> error = fit.errors().held_apart;
    text += fmt::format("  {}:  # {}{}\n", fit.model->name, counted(std::ssize(fit.predictions), "row"),
                        error ? fmt::format(", {} off on shapes held apart", percent(*error)) : "");
    const Fit values(fit.model->parameters, fit.values);
    for (std::size_t index = 0; const Parameter& parameter : fit.model->parameters)
      text += fmt::format("    {}: {}\n", parameter.name, text_of(parameter, values.knots(index++)));
    if (const auto stated = error_to_state(fit)) errors.push_back(fmt::format("{}: {:.3f}", fit.model->name, *stated));
  }
  if (!errors.empty()) text += fmt::format("errors: {{{}}}\n", join(errors));
  return text.empty() ? text : "calibration:\n" + text;
}

// The fits of one stack are neighbours, and so are those of one of its models.
std::string stacks_section(const std::vector<ModelFit>& fits) {
  std::string text;
  for (const ModelFit* last = nullptr; const ModelFit& fit : fits) {
    if (fit.stack.empty()) continue;
    const bool is_new_stack = last == nullptr || last->stack != fit.stack;
    if (is_new_stack) text += fmt::format("  \"{}\":\n", fit.stack);
    if (is_new_stack || last->model != fit.model) text += fmt::format("    {}:\n", fit.model->name);
    Words words = factors_in_words(*fit.model, fit.values, fit.start);
    if (const std::optional<double> error = fit.errors().held_apart)
      words.insert(words.begin(), fmt::format("error: {:.3f}", *error));
    words.emplace_back("served: true");  // the file may inherit the opposite
    text += fmt::format("      {}: {{{}}}\n", name_of(fit.format), join(words));
    last = &fit;
  }
  return text.empty() ? text : "stacks:\n" + text;
}

std::string stacks_table(const Device& device) {
  if (!device.stacks || device.stacks->empty()) return "";
  Table table("lrw");
  for (const StackKernels& each : *device.stacks) {
    const KernelModel& model = **std::ranges::find(kernel_models(), each.model, &KernelModel::name);
    Words factors = factors_in_words(model, each.factors, each.factors);
    if (!each.served) factors.insert(factors.begin(), "served: false");
    table.add({fmt::format("{}.{}.{}", each.stack, each.model, name_of(each.format)), percent_if_any(each.error),
               factors.empty() ? "as the calibration" : join(factors)});
  }
  return section("stacks: the error on shapes held apart, and the factors on those parameters", table.text());
}

}  // namespace

std::string worst_row_text(const ModelFit& fit) {
  const auto [row, error] = fit.worst();
  return fmt::format("{:+.1f}% at {}:{}", 100 * error,
                     printable(std::filesystem::path(row->where.source->name).filename().string()), row->where.line());
}

std::string calibration_text(const Device& device, const std::vector<ModelFit>& fits, bool is_pooled) {
  const bool is_fitted = fits.front().errors().fitted.has_value();
  Table table("lrrrrrl");
  table.add({"Kernels", "Rows", "Roofline", is_fitted ? "Before" : "Estimate", is_fitted ? "After, held apart" : "",
             is_fitted ? "After, all rows" : "", "Worst row"});
  for (const ModelFit& fit : fits) {
    const Errors errors = fit.errors();
    table.add({fit.name(), with_commas(std::ssize(fit.predictions)), percent(errors.roofline), percent(errors.before),
               percent_if_any(errors.held_apart), percent_if_any(errors.fitted), worst_row_text(fit)});
  }
  const bool holds_apart =
      std::ranges::any_of(fits, [](const ModelFit& fit) { return fit.errors().held_apart.has_value(); });
  const std::string note =
      holds_apart
          ? paragraph(is_pooled
                          ? "Held apart: each row is predicted by a fit to the other chips, without its own."
                          : "Held apart: each row is predicted by a fit to four fifths of the shapes, without its own.")
          : "";
  return section("Mean error against the measurements, from " + device.name, table.text() + note).substr(1) +
         range_table(ranges_in(fits));
}

std::string calibration_json(const Device& device, const std::vector<ModelFit>& fits) {
  JsonWriter json;
  json.object(JsonWriter::lines, [&] {
    json.key("device").value(device.name);
    json.key("kernels").array(JsonWriter::lines, [&] {
      for (const ModelFit& fit : fits) {
        const Errors errors = fit.errors();
        json.object(JsonWriter::one_line, [&] {
          json.key("name").value(fit.name());
          json.key("rows").value(fit.predictions.size());
          json.key("roofline_error").value(errors.roofline);
          json.key("error_before").value(errors.before);
          if (errors.held_apart) json.key("error_held_apart").value(*errors.held_apart);
          if (errors.fitted) json.key("error_after").value(*errors.fitted);
          json.key("worst_error").value(fit.worst().error);
        });
      }
    });
  });
  return std::move(json).finish();
}

std::string calibration_csv(const std::vector<ModelFit>& fits) {
  const auto in_us = [](std::optional<double> time) { return time ? fmt::format("{:.3f}", *time * 1e6) : ""; };
  std::string text =
      csv_row({"kernels", "file", "row", "measured_us", "roofline_us", "before_us", "held_apart_us", "after_us"});
  for (const ModelFit& fit : fits) {
    for (const Prediction& each : fit.predictions) {
      const auto& [source, offset] = each.row->where;
      const std::string_view rest = std::string_view(source->text).substr(offset);
      text += csv_row({fit.name(), source->name, std::string(rest.substr(0, rest.find('\n'))),
                       in_us(seconds(each.row->time)), in_us(each.roofline), in_us(each.before), in_us(each.held_apart),
                       in_us(each.fitted)});
    }
  }
  return text;
}

std::string device_file(const std::string& base, const std::vector<ModelFit>& fits) {
  JsonWriter quoted;
  quoted.value(base);
  return fmt::format(
      "# Written by 'streamsim calibrate'. 'streamsim show' says what each parameter means.\nextends: {}\n{}{}{}",
      trim(std::move(quoted).finish()), calibration_section(fits), range_section(ranges_in(fits)),
      stacks_section(fits));
}

// Factors that do worse on another chip than none at all describe their own chips, and not the stack.
std::string pooled_file(const std::vector<ModelFit>& fits) {
  constexpr double tie = 1.05;
  std::vector<ModelFit> carried = fits;
  std::erase_if(carried, [](const ModelFit& fit) {
    const Errors errors = fit.errors();
    return !errors.held_apart || *errors.held_apart > tie * errors.before;
  });
  return "# Written by 'streamsim calibrate --pool'. Each error is on a chip that the fit did not see.\n" +
         stacks_section(carried);
}

std::string parameter_tables(const Device& device) {
  std::string text;
  for (const KernelModel* model : kernel_models()) {
    const std::vector<double> values = model->values_on(device);
    Table table("llw");
    for (std::size_t index = 0; const Parameter& parameter : model->parameters) {
      const auto [least, most] = std::ranges::minmax(Fit(model->parameters, values).knots(index++));
      table.add({std::string(parameter.name),
                 parameter.text_of(least) + (least == most ? "" : " to " + parameter.text_of(most)),
                 std::string(parameter.meaning)});
    }
    const std::string source = model->fit_on(device).values().empty() ? "typical values"
                               : device.like                          ? "the values of " + device.like->name
                                                                      : "";
    text += section(fmt::format("calibration.{}{}", model->name,
                                device.calibration.contains(model->name) ? "" : " (not calibrated: " + source + ")"),
                    table.text());
  }
  return text + range_table(device.measured_range) + stacks_table(device);
}

}  // namespace streamsim
