#pragma once

// Fits a device's kernel models to measurements, and scores each fit by cross-validation.

#include <optional>
#include <vector>

#include "core/text.h"
#include "cost/stacks.h"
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

struct WorstRow {
  const Measurement* row = nullptr;
  double error = 0;  // above 0 where the prediction is too slow
};

// Of one kernel model: the device's own values, or one stack's factors on them in one format.
struct ModelFit {
  const KernelModel* model;
  std::string stack;  // empty for the device's own
  KernelFormat format = KernelFormat::bf16;
  std::vector<double> start;
  std::vector<double> values;
  std::vector<Prediction> predictions;
  // Of a fit of NCCL.
  MeasuredRanges measured_range;   // of the tiers whose range it changes
  std::vector<OpKind> unmeasured;  // inside a node, if any other was measured there
  double unmeasured_error = 0;     // that the base device has for those

  std::string name() const;  // such as "matmul", or "vllm.matmul.fp8"
  Errors errors() const;
  WorstRow worst() const;  // after the fit, if there was one
};

// One entry for each kernel model that the rows measure, and then for each stack's. They point into `rows`.
std::vector<ModelFit> score(const Device& device, const std::vector<Measurement>& rows);
std::vector<ModelFit> calibrate(const Device& device, const std::vector<Measurement>& rows, int jobs);

// The factors that suit all the devices that the rows name, each on its own calibration. What is held apart is a chip.
std::vector<ModelFit> pool(const std::vector<Measurement>& rows, int jobs);

// A sentence for each fit that should not be trusted.
Words fit_warnings(const std::vector<ModelFit>& fits);

}  // namespace streamsim
