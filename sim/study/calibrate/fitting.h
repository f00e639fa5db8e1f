#pragma once

// Fits the parameters of one kernel model, by least squares on the logarithms of the times.

#include <span>
#include <vector>

#include "cost/kernel_model.h"
#include "study/calibrate/measurement.h"

namespace streamsim {

const KernelModel& model_of(const Measurement& measured);

// A measurement, ready to be predicted again and again with other parameters.
class Sample {
 public:
  Sample(const Measurement& measured, const Device& device);  // throws InputError where the device cannot run it

  const Measurement& measured() const { return *measured_; }

  double predict(std::span<const double> values) const;  // in seconds, with these values of its model's parameters
  double roofline() const;
  const Device& device() const { return *device_; }
  bool leaves_node() const { return group_.leaves_node(); }

 private:
  double slowdown_beside(const Fit& fit) const;

  const Measurement* measured_;
  const KernelModel* model_;
  const Device* device_;
  std::shared_ptr<Device> with_its_network_;
  Operator op_;
  Footprint group_;
  Work work_;
};

// Inside a node, NCCL has three families of algorithms, which share some parameters. These are the ones that no sample
// measures there, each by one of its operations. It is empty where nothing was measured inside a node.
std::vector<OpKind> unmeasured_collectives(const std::vector<const Sample*>& samples);

// The values that predict the samples best. What the samples say little about stays near `start`, and what they say
// nothing about stays as it is: see KernelModel::FittedOn.
std::vector<double> fit_parameters(const KernelModel& model, const std::vector<const Sample*>& samples,
                                   const std::vector<double>& start);

// The same for a stack: the factors on each sample's own device that predict them best, rounded as a file holds them.
// A larger `pull` keeps them nearer to `start`.
std::vector<double> fit_factors(const KernelModel& model, const std::vector<const Sample*>& samples,
                                const std::vector<double>& start, double pull);

}  // namespace streamsim
