#include "study/calibrate/calibrate.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <random>

#include "config/presets.h"
#include "core/parallel.h"
#include "cost/timing_model.h"
#include "frontends/common/read_cluster.h"
#include "study/calibrate/fitting.h"

namespace streamsim {
namespace {

constexpr std::size_t folds = 5;

using DeviceOf = std::function<const Device&(const Measurement&)>;

ModelFit fit_for(const Measurement& row) {
  const KernelModel& model = model_of(row);
  return {&model, row.stack, row.stack.empty() ? KernelFormat::bf16 : format_of(model, row.sizes)};
}

auto order_of(const ModelFit& fit) {
  return std::tuple(fit.stack, std::ranges::find(kernel_models(), fit.model) - kernel_models().begin(), fit.format);
}

// The device's own come first, in the table's order, since a model may lean on those before it.
std::vector<ModelFit> fits_for(const std::vector<Measurement>& rows) {
  std::map<decltype(order_of({})), ModelFit> found;
  for (const Measurement& row : rows)
    found.emplace(order_of(fit_for(row)), fit_for(row)).first->second.predictions.push_back({&row});
  std::vector<ModelFit> fits;
  for (auto& [order, fit] : found) fits.push_back(std::move(fit));
  return fits;
}

std::vector<Sample> samples_of(const ModelFit& fit, const DeviceOf& device_of) {
  std::vector<Sample> samples;
  for (const Prediction& each : fit.predictions) samples.emplace_back(*each.row, device_of(*each.row));
  return samples;
}

double predict(const ModelFit& fit, const Sample& sample, const std::vector<double>& values) {
  if (fit.stack.empty()) return sample.predict(values);
  return sample.predict(with_factors(*fit.model, fit.model->values_on(sample.device()), values));
}

// What the device uses now.
std::vector<double> start_on(const Device& device, const ModelFit& fit) {
  if (fit.stack.empty()) return fit.model->values_on(device);
  const Stack stack{.name = fit.stack, .pooled = &pooled_stacks()};
  const StackKernels* kernels = choose_kernels(stack, device, *fit.model, fit.format).kernels;
  return kernels ? kernels->factors : std::vector<double>(fit.model->value_count(), 1);
}

void score_start(ModelFit& fit, const std::vector<Sample>& samples) {
  fit.values = fit.start;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    fit.predictions[i].roofline = samples[i].roofline();
    fit.predictions[i].before = predict(fit, samples[i], fit.start);
  }
}

// Shapes are dealt in a shuffled order, as a table's own order could put all of one size in one fold.
std::vector<std::size_t> folds_by_shape(const std::vector<Sample>& samples) {
  std::map<std::string_view, std::size_t> fold_of;
  for (const Sample& sample : samples) fold_of[sample.measured().shape];
  std::vector<std::size_t> deck;
  std::mt19937 random(fold_of.size());
  for (std::size_t card = 0; card < fold_of.size(); ++card) {
    deck.push_back(card % folds);
    std::swap(deck.back(), deck[random() % deck.size()]);
  }
  for (std::size_t card = 0; auto& [shape, fold] : fold_of) fold = deck[card++];
  std::vector<std::size_t> result(samples.size());
  std::ranges::transform(samples, result.begin(),
                         [&](const Sample& sample) { return fold_of[sample.measured().shape]; });
  return result;
}

// Devices with one size of L2 are taken for one chip, as the H100 and the H200 are.
std::vector<std::size_t> folds_by_chip(const std::vector<Sample>& samples) {
  std::map<Bytes, std::size_t> fold_of;
  std::vector<std::size_t> result;
  result.reserve(samples.size());
  for (const Sample& sample : samples)
    result.push_back(fold_of.emplace(sample.device().l2, fold_of.size() % folds).first->second);
  return result;
}

// One fit for each fold, without it, and a last one with every row.
void refit(ModelFit& fit, const std::vector<Sample>& samples, const std::vector<std::size_t>& fold_of, double pull,
           int jobs) {
  parallel_for(folds + 1, jobs, [&](std::size_t left_out) {
    std::vector<const Sample*> seen;
    for (std::size_t i = 0; i < samples.size(); ++i)
      if (fold_of[i] != left_out) seen.push_back(&samples[i]);
    if (seen.empty() || (left_out < folds && seen.size() == samples.size())) return;
    const std::vector<double> values = fit.stack.empty() ? fit_parameters(*fit.model, seen, fit.start)
                                                         : fit_factors(*fit.model, seen, fit.start, pull);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      if (left_out == folds) fit.predictions[i].fitted = predict(fit, samples[i], values);
      if (left_out == fold_of[i]) fit.predictions[i].held_apart = predict(fit, samples[i], values);
    }
    if (left_out == folds) fit.values = values;
  });
}

// What the base device was fitted to still counts, since the fit has left that alone.
std::optional<MeasuredRange> range_of(const ModelFit& fit, const std::vector<Sample>& samples, bool between_nodes,
                                      const std::optional<MeasuredRange>& inherited) {
  MeasuredRange range = inherited.value_or(MeasuredRange{});
  ModelFit part{fit.model};
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (samples[i].leaves_node() != between_nodes) continue;
    const Bytes bytes = std::get<Transfer>(samples[i].measured().sizes).bytes;
    const int ranks = samples[i].measured().ranks;
    if (range.is_empty()) range = {bytes, bytes, ranks, ranks};
    range = {std::min(range.min_bytes, bytes), std::max(range.max_bytes, bytes), std::min(range.min_ranks, ranks),
             std::max(range.max_ranks, ranks)};
    part.predictions.push_back(fit.predictions[i]);
  }
  if (part.predictions.empty()) return {};
  range.error = part.errors().held_apart;
  return range;
}

// A device whose first fit of NCCL saw only the network must not pass for calibrated inside a node.
MeasuredRanges ranges_of(const ModelFit& fit, const std::vector<Sample>& samples, const Device& base) {
  MeasuredRanges ranges{range_of(fit, samples, false, base.measured_range.node),
                        range_of(fit, samples, true, base.measured_range.network)};
  if (!ranges.node && !base.calibration.contains(fit.model->name)) ranges.node.emplace();
  return ranges;
}

void note_unmeasured(ModelFit& fit, const std::vector<Sample>& samples, const Device& base) {
  std::vector<const Sample*> all;
  all.reserve(samples.size());
  for (const Sample& sample : samples) all.push_back(&sample);
  fit.unmeasured = unmeasured_collectives(all);
  if (fit.unmeasured.empty()) return;
  fit.unmeasured_error = TimingModel(base, {}).error_of({.kind = fit.unmeasured.front(), .sizes = Transfer{}}, {});
}

std::string doubt_of_unmeasured(const ModelFit& fit) {
  Words names;
  for (const OpKind kind : fit.unmeasured) {
    names.emplace_back(info(kind).name);
    if (kind == OpKind::all_gather) names.emplace_back(info(OpKind::reduce_scatter).name);
  }
  return fmt::format(
      "no row inside a node measures {}, so this fit does not calibrate those, and collectives keep an error of at "
      "least {:.0f}%; give the logs of all operations in one command",
      join(names), fit.unmeasured_error * 100);
}

// The shares of a link's rate that the fit has pushed as high as they go. A good network does reach its bound, so
// there a row must also be left too slow.
Words shares_at_their_bound(const ModelFit& fit) {
  constexpr double near = 0.995;
  constexpr double too_slow = 0.1;
  Words names;
  for (std::size_t index = 0; const Parameter& parameter : fit.model->parameters) {
    const double before = Fit(fit.model->parameters, fit.start)[index];
    const double after = Fit(fit.model->parameters, fit.values)[index++];
    if (!fit.stack.empty() || !parameter.name.ends_with("link") || after == before || after < near * parameter.most)
      continue;
    if (!parameter.name.starts_with("network") || fit.worst().error > too_slow) names.emplace_back(parameter.name);
  }
  return names;
}

std::map<std::string, Device> presets_named_in(const std::vector<Measurement>& rows) {
  std::map<std::string, Device> devices;
  for (const Measurement& row : rows) {
    if (row.stack.empty() || !find_preset("devices", row.device))
      throw InputError(row.where, "to be pooled, a row needs a 'software', and a 'device' that is a preset");
    if (!devices.contains(row.device)) devices.emplace(row.device, load_device(row.device));
  }
  return devices;
}

}  // namespace

std::string ModelFit::name() const {
  return stack.empty() ? std::string(model->name) : fmt::format("{}.{}.{}", stack, model->name, name_of(format));
}

Errors ModelFit::errors() const {
  Errors mean;
  for (const Prediction& each : predictions) {
    const auto error = [&](double predicted) {
      return std::abs(predicted / seconds(each.row->time) - 1) / static_cast<double>(predictions.size());
    };
    mean.roofline += error(each.roofline);
    mean.before += error(each.before);
    if (each.fitted) mean.fitted = mean.fitted.value_or(0) + error(*each.fitted);
    if (each.held_apart) mean.held_apart = mean.held_apart.value_or(0) + error(*each.held_apart);
  }
  return mean;
}

WorstRow ModelFit::worst() const {
  WorstRow worst;
  for (const Prediction& each : predictions) {
    const double error = each.fitted.value_or(each.before) / seconds(each.row->time) - 1;
    if (worst.row == nullptr || std::abs(error) > std::abs(worst.error)) worst = {each.row, error};
  }
  return worst;
}

std::vector<ModelFit> score(const Device& device, const std::vector<Measurement>& rows) {
  std::vector<ModelFit> fits = fits_for(rows);
  for (ModelFit& fit : fits) {
    fit.start = start_on(device, fit);
    score_start(fit, samples_of(fit, [own = &device](const Measurement&) -> const Device& { return *own; }));
  }
  return fits;
}

std::vector<ModelFit> calibrate(const Device& device, const std::vector<Measurement>& rows, int jobs) {
  std::vector<ModelFit> fits = score(device, rows);
  Device fitted = device;
  for (ModelFit& fit : fits) {
    const std::vector<Sample> samples = samples_of(fit, [&](const Measurement&) -> const Device& { return fitted; });
    refit(fit, samples, folds_by_shape(samples), 1, jobs);
    if (fit.model == &collective_model) {
      fit.measured_range = ranges_of(fit, samples, device);
      note_unmeasured(fit, samples, device);
    }
    if (fit.stack.empty()) fitted.calibration.insert_or_assign(std::string(fit.model->name), fit.values);
  }
  return fits;
}

std::vector<ModelFit> pool(const std::vector<Measurement>& rows, int jobs) {
  constexpr double pull_for_a_row = 0.1;  // more rows of the same few chips say no more about another chip
  const std::map<std::string, Device> devices = presets_named_in(rows);
  std::vector<ModelFit> fits = fits_for(rows);
  for (ModelFit& fit : fits) {
    const std::vector<Sample> samples =
        samples_of(fit, [&](const Measurement& row) -> const Device& { return devices.at(row.device); });
    fit.start.assign(fit.model->value_count(), 1);
    score_start(fit, samples);
    refit(fit, samples, folds_by_chip(samples), pull_for_a_row * static_cast<double>(samples.size()), jobs);
  }
  return fits;
}

Words fit_warnings(const std::vector<ModelFit>& fits) {
  constexpr double poor = 0.3;
  constexpr std::size_t few_rows = 10;
  Words doubts;
  for (const ModelFit& fit : fits) {
    const std::optional<double> error = fit.errors().fitted;
    if (!error) continue;
    if (*error > poor)
      doubts.push_back(fmt::format(
          "the fit of {} is {:.0f}% off its own rows; check that the times are in microseconds, and that --device "
          "has the measured card's data sheet",
          fit.name(), *error * 100));
    else if (fit.predictions.size() < few_rows)
      doubts.push_back(fmt::format("the fit of {} rests on {}, and changes the estimates of other shapes too",
                                   fit.name(), counted(std::ssize(fit.predictions), "row")));
    if (const Words shares = shares_at_their_bound(fit); !shares.empty())
      doubts.push_back(
          fmt::format("the fit of {} ends at the upper bound of {}, so the rows may be faster than the device's links "
                      "allow; check that --device has the measured interconnect",
                      fit.name(), join(shares)));
    if (!fit.unmeasured.empty()) doubts.push_back(doubt_of_unmeasured(fit));
  }
  return doubts;
}

}  // namespace streamsim
