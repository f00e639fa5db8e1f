#pragma once

// The calibrated estimator: an analytic model for each family of kernels. One table of parameters for each serves
// device files, `show` and `calibrate`.

#include <span>
#include <string_view>
#include <vector>

#include "cost/estimate.h"

namespace streamsim {

// A number that a device file may set and `calibrate` fits. All are positive, and are fitted as logarithms.
struct Parameter {
  enum class Unit : std::uint8_t { number, seconds };
  using enum Unit;

  std::string_view name;
  Unit unit;
  double typical;  // for a device that has only a data sheet
  double least;
  double most;
  std::string_view meaning;
  int knots = 1;  // more make it a curve, which the fit keeps smooth

  std::string text_of(double value) const;  // as a device file writes it
};

// A device's values for one model's parameters.
class Fit {
 public:
  Fit(std::span<const Parameter> parameters, std::span<const double> values)
      : parameters_(parameters), values_(values) {}

  double operator[](std::size_t parameter) const { return knots(parameter).front(); }

  // A curve at x, with its knots spread evenly over log(x) from `first` to `last`. It is level beyond them.
  double curve(std::size_t parameter, double x, double first, double last) const;

  std::span<const double> knots(std::size_t parameter) const;
  std::span<const double> values() const { return values_; }

 private:
  std::span<const Parameter> parameters_;
  std::span<const double> values_;  // empty for the typical ones
};

// The analytic model of one family of kernels.
struct KernelModel {
  std::string_view name;  // its key under a device's `calibration`
  std::span<const Parameter> parameters;
  Estimate (*estimate)(const Query& query, const Fit& fit);
  // The parameters in which one stack's kernels differ from another's, parted by spaces. A curve has one factor, or
  // with "[]" after its name one for each knot. Empty where all stacks run the same kernels.
  std::string_view by_stack;

  // Of a transport: the parameters that only some of its measurements may move, parted by spaces.
  struct FittedOn {
    std::string_view small_messages;  // fixed costs
    std::string_view large_messages;  // rates
    std::string_view network;         // groups that leave their node, which then move no others
  };
  FittedOn fitted_on;

  // The device's own, or else those of the device that it is like, or else typical ones.
  std::vector<double> values_on(const Device& device) const;
  Fit fit_on(const Device& device) const;  // the same without a copy, but not scaled to the device's best matmul
  std::size_t value_count() const;
};

extern const KernelModel streaming_model;
extern const KernelModel matmul_model;
extern const KernelModel prefill_attention_model;
extern const KernelModel decode_attention_model;
extern const KernelModel prefill_latent_model;
extern const KernelModel decode_latent_model;
extern const KernelModel experts_model;
extern const KernelModel collective_model;
extern const KernelModel custom_all_reduce_model;
extern const KernelModel multimem_model;
extern const KernelModel copy_engine_model;
extern const KernelModel deepep_model;
extern const KernelModel low_latency_model;
extern const KernelModel hybrid_ep_model;
extern const KernelModel overlap_model;  // has no estimate of its own

std::span<const KernelModel* const> kernel_models();
const KernelModel& model_for(const Operator& op);

// The SMs that a collective holds unless told otherwise, and how much compute and communication slow each other.
double usual_comm_sms(const Device& device);
double overlap_slowdown(const Device& device);
double nccl_interference(const Device& device);

}  // namespace streamsim
