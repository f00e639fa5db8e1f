#include "study/calibrate/calibrate.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "core/parallel.h"
#include "study/calibrate/fitting.h"

namespace streamsim {
namespace {

constexpr std::size_t folds = 5;

std::vector<Sample> samples_for(const KernelModel& model, const Device& device, const std::vector<Measurement>& rows) {
  std::vector<Sample> samples;
  for (const Measurement& row : rows)
    if (&model_of(row) == &model) samples.emplace_back(row, device);
  return samples;
}

ModelFit scored(const KernelModel& model, const Device& device, const std::vector<Sample>& samples) {
  ModelFit fit{&model, model.values_on(device)};
  for (const Sample& sample : samples)
    fit.predictions.push_back({&sample.measured(), sample.roofline(), sample.predict(fit.values)});
  return fit;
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

// One fit for each fold, without it, and a last one with every row.
void refit(ModelFit& fit, const std::vector<Sample>& samples, int jobs) {
  const std::vector<std::size_t> fold_of = folds_by_shape(samples);
  const std::vector<double> start = fit.values;
  parallel_for(folds + 1, jobs, [&](std::size_t left_out) {
    std::vector<const Sample*> seen;
    for (std::size_t i = 0; i < samples.size(); ++i)
      if (fold_of[i] != left_out) seen.push_back(&samples[i]);
    if (seen.empty() || (left_out < folds && seen.size() == samples.size())) return;
    const std::vector<double> values = fit_parameters(*fit.model, seen, start);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      if (left_out == folds) fit.predictions[i].fitted = samples[i].predict(values);
      if (left_out == fold_of[i]) fit.predictions[i].held_apart = samples[i].predict(values);
    }
    if (left_out == folds) fit.values = values;
  });
}

}  // namespace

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

std::vector<ModelFit> score(const Device& device, const std::vector<Measurement>& rows) {
  std::vector<ModelFit> fits;
  for (const KernelModel* model : kernel_models())
    if (const std::vector<Sample> samples = samples_for(*model, device, rows); !samples.empty())
      fits.push_back(scored(*model, device, samples));
  return fits;
}

// In the table's order, since a model may lean on those before it.
std::vector<ModelFit> calibrate(const Device& device, const std::vector<Measurement>& rows, int jobs) {
  std::vector<ModelFit> fits = score(device, rows);
  Device fitted = device;
  for (ModelFit& fit : fits) {
    refit(fit, samples_for(*fit.model, fitted, rows), jobs);
    fitted.calibration.insert_or_assign(std::string(fit.model->name), fit.values);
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
          fit.model->name, *error * 100));
    else if (fit.predictions.size() < few_rows)
      doubts.push_back(fmt::format("the fit of {} rests on {}, and changes the estimates of other shapes too",
                                   fit.model->name, counted(std::ssize(fit.predictions), "row")));
  }
  return doubts;
}

}  // namespace streamsim
