#pragma once

// Fits a device's kernel models to measurements, and scores each fit by cross-validation.

#include <optional>
#include <vector>

#include "core/text.h"
#include "cost/kernel_model.h"
#include "study/calibrate/measurement.h"

namespace streamsim {

// In seconds.
struct Prediction {
  const Measurement* row;
  double roofline = 0;
  double before = 0;
  std::optional<double> fitted;
  std::optional<double> held_apart;  // by a fit that saw no row of this shape
};

// Mean absolute errors, as shares of the measured times.
struct Errors {
  double roofline = 0;
  double before = 0;
  std::optional<double> fitted;
  std::optional<double> held_apart;
};

struct ModelFit {
  const KernelModel* model;
  std::vector<double> values;
  std::vector<Prediction> predictions;

  Errors errors() const;
};

// One entry for each kernel model that the rows measure. They point into `rows`.
std::vector<ModelFit> score(const Device& device, const std::vector<Measurement>& rows);
std::vector<ModelFit> calibrate(const Device& device, const std::vector<Measurement>& rows, int jobs);

// A sentence for each fit that should not be trusted.
Words fit_warnings(const std::vector<ModelFit>& fits);

}  // namespace streamsim
