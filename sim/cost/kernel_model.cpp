#include "cost/kernel_model.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/overloaded.h"
#include "cost/collectives/backends.h"
#include "cost/stacks.h"

namespace streamsim {
namespace {

enum OverlapParameter : std::uint8_t { comm_sms, slowdown, interference };

constexpr auto overlap_parameters = std::to_array<Parameter>({
    {"comm_sms", Parameter::number, 16, 1, 256,
     "SMs that a large collective holds, and needs to fill the fastest link"},
    {"slowdown", Parameter::number, 1, 1, 4, "of compute and communication side by side, whatever they demand"},
    {"interference", Parameter::number, 0.9, 0.001, 20,
     "how much NCCL slows a matmul beside it, for each share of the memory bandwidth that NCCL uses"},
});

}  // namespace

const KernelModel overlap_model{"overlap", overlap_parameters, nullptr};

std::string Parameter::text_of(double value) const {
  return unit == seconds ? fmt::format("{:.4g} us", value * 1e6) : fmt::format("{:.4g}", value);
}

std::span<const double> Fit::knots(std::size_t parameter) const {
  if (values_.empty()) return {&parameters_[parameter].typical, 1};
  std::size_t first = 0;
  for (const Parameter& earlier : parameters_.first(parameter)) first += earlier.knots;
  return values_.subspan(first, parameters_[parameter].knots);
}

double Fit::curve(std::size_t parameter, double x, double first, double last) const {
  const std::span<const double> values = knots(parameter);
  if (values.size() == 1) return values[0];
  const double place =
      std::log(std::clamp(x, first, last) / first) / std::log(last / first) * static_cast<double>(values.size() - 1);
  const std::size_t left = std::min(static_cast<std::size_t>(place), values.size() - 2);
  return values[left] * std::pow(values[left + 1] / values[left], place - static_cast<double>(left));
}

std::vector<double> KernelModel::values_on(const Device& device) const {
  constexpr double typical_best_matmul = 0.71;  // the share of the peak that the typical parameters reach
  if (const std::span<const double> fitted = fit_on(device).values(); !fitted.empty())
    return {fitted.begin(), fitted.end()};
  const double speed =
      device.best_matmul > OpRate{}
          ? device.best_matmul.per_second / device.matrix_peak(DType::bf16).per_second / typical_best_matmul
          : 1;
  std::vector<double> values;
  for (const Parameter& parameter : parameters) {
    const double value = parameter.typical * (parameter.name.ends_with("matrix") ? speed : 1);
    values.insert(values.end(), parameter.knots, std::clamp(value, parameter.least, parameter.most));
  }
  return values;
}

Fit KernelModel::fit_on(const Device& device) const {
  for (const Device* each = &device; each != nullptr; each = each->like.get())
    if (const auto found = each->calibration.find(name); found != each->calibration.end())
      return {parameters, found->second};
  return {parameters, {}};
}

std::size_t KernelModel::value_count() const {
  std::size_t count = 0;
  for (const Parameter& parameter : parameters) count += parameter.knots;
  return count;
}

std::span<const KernelModel* const> kernel_models() {
  static constexpr std::array models{
      &streaming_model,     &matmul_model,  &prefill_attention_model, &decode_attention_model,  &prefill_latent_model,
      &decode_latent_model, &experts_model, &collective_model,        &custom_all_reduce_model, &multimem_model,
      &copy_engine_model,   &deepep_model,  &low_latency_model,       &hybrid_ep_model,         &overlap_model};
  return models;
}

const KernelModel& model_for(const Operator& op) {
  using Model = const KernelModel*;
  return *std::visit(Overloaded{[](const Matmul&) -> Model { return &matmul_model; },
                                [](const FusedMatmul&) -> Model { return &matmul_model; },
                                [](const Attention& sizes) -> Model {
                                  return is_decode(sizes.sequences) ? &decode_attention_model
                                                                    : &prefill_attention_model;
                                },
                                [](const LatentAttention& sizes) -> Model {
                                  return sizes.absorbed ? &decode_latent_model : &prefill_latent_model;
                                },
                                [](const Experts&) -> Model { return &experts_model; },
                                [](const Transfer& sizes) -> Model {
                                  static constexpr std::array by_backend{
                                      &collective_model, &custom_all_reduce_model, &multimem_model, &copy_engine_model,
                                      &deepep_model,     &low_latency_model,       &hybrid_ep_model};
                                  return by_backend.at(static_cast<std::size_t>(sizes.backend));
                                },
                                [](const auto&) -> Model { return &streaming_model; }},
                     op.sizes);
}

double usual_comm_sms(const Device& device) { return overlap_model.fit_on(device)[comm_sms]; }

double overlap_slowdown(const Device& device) { return overlap_model.fit_on(device)[slowdown]; }

double nccl_interference(const Device& device) { return overlap_model.fit_on(device)[interference]; }

Estimate calibrated_estimate(const Query& query) {
  if (const auto* fused = std::get_if<FusedMatmul>(&query.op.sizes))
    return fused_estimate(query, *fused, calibrated_estimate, overlap_slowdown(query.device));
  const auto* transfer = std::get_if<Transfer>(&query.op.sizes);
  if (transfer && query.group.ranks == 1) return {};
  const bool falls_back = transfer && !obstacle_to(transfer->backend, query.op.kind, query.group, query.device).empty();
  const KernelModel& model = falls_back ? collective_model : model_for(query.op);
  const std::vector<double> values = values_for(model, query);
  Estimate estimate = model.estimate(query, {model.parameters, values});
  // It reads and writes the residual of its own rows.
  if (transfer && transfer->norms)
    estimate.seconds += 2 * transfer->bytes.real() / query.group.ranks / query.device.memory_bandwidth.per_second;
  return estimate;
}

}  // namespace streamsim
