#include "study/calibrate/fitting.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "config/fields.h"
#include "config/values.h"
#include "cost/stacks.h"
#include "cost/work.h"
#include "engine/contention.h"
#include "study/calibrate/least_squares.h"

namespace streamsim {
namespace {

using Samples = std::vector<const Sample*>;

// The penalty for moving a parameter by a factor of e, relative to a row that is off by that factor.
constexpr double pull_to_start = 0.05;
constexpr double stiffness = 0.3;  // between neighbouring knots

// Its square is about the size of the error, so that a few wild rows cannot drag the fit.
double softened(double log_error) {
  constexpr double rounding = 0.04;
  return std::copysign(std::sqrt(std::hypot(log_error, rounding) - rounding), log_error);
}

Footprint footprint_on(const Measurement& measured, const Device& device) {
  const int joined = device.tiers.empty() ? 1 : device.tiers.back().devices;
  Ranks ranks = rank_range(0, measured.ranks);
  if (measured.nodes > 1 && device.tiers.size() > 1) {
    // Hosts that the innermost tier could join, as in an NVLink rack, are taken to be on it.
    constexpr int largest_host = 16;
    const int node = device.tiers[device.tiers.size() - 2].devices;
    const auto used = static_cast<int>(ceil_div(measured.ranks, measured.nodes));
    if (used < node && node <= largest_host)
      for (Rank& rank : ranks) rank = rank / used * node + rank % used;
  }
  if (joined != 0 && ranks.back() >= joined)
    throw ScenarioError("", fmt::format("the interconnect of {} does not join {} ranks", device.name, measured.ranks));
  return footprint_of(ranks, device.tiers);
}

double error_of(const Sample& sample, std::span<const double> values) {
  return softened(std::log(std::max(sample.predict(values), 1e-12) / seconds(sample.measured().time)));
}

// One factor of a stack, on some neighbouring values of one parameter.
struct Unknown {
  const Parameter* parameter;
  std::size_t first;
  std::size_t count;
  double direction;  // away from the nearer bound, since a value that is held to its bound has no slope beyond it
};

std::vector<Unknown> unknowns_of(const KernelModel& model, const std::vector<double>& values) {
  std::vector<Unknown> unknowns;
  for (std::size_t first = 0; const Parameter& parameter : model.parameters) {
    const auto add = [&](std::size_t at, std::size_t count) {
      unknowns.push_back(
          {&parameter, at, count, values[at] * values[at] > parameter.least * parameter.most ? -1. : 1.});
    };
    if (has_word(model.by_stack, parameter.name)) add(first, parameter.knots);
    if (has_word(model.by_stack, fmt::format("{}[]", parameter.name)))
      for (int knot = 0; knot < parameter.knots; ++knot) add(first + knot, 1);
    first += parameter.knots;
  }
  return unknowns;
}

// To three digits. A factor that has hardly moved stays as it was, which keeps a file short.
double rounded_factor(double factor, double start) {
  if (std::abs(std::log(factor / start)) < 0.005) return start;
  return parse_number(fmt::format("{:.3g}", factor)).value();
}

std::vector<double> errors_of(const Samples& samples, std::span<const double> values) {
  std::vector<double> errors;
  errors.reserve(samples.size());
  for (const Sample* sample : samples) errors.push_back(error_of(*sample, values));
  return errors;
}

// Puts back each value that no row depends on. A curve gets back only its ends, and stays smooth between its rows.
void restore_unmeasured(const KernelModel& model, const std::vector<double>& start, std::vector<double>& values,
                        const auto& errors_at) {
  const std::vector<double> fitted = errors_at(values);
  const auto restores = [&](std::size_t at) {
    const double moved = std::exchange(values[at], start[at]);
    if (moved == start[at] || errors_at(values) == fitted) return true;
    values[at] = moved;
    return false;
  };
  for (std::size_t end = 0; const Parameter& parameter : model.parameters) {
    std::size_t first = end;
    std::size_t last = end += parameter.knots;
    while (first < last && restores(first)) ++first;
    while (first + 1 < last && restores(last - 1)) --last;
  }
}

// The places of the values that these samples may move. Left free, a fixed cost would soak up whatever the model
// misses in large messages, and a rate would do so in small ones.
std::vector<std::size_t> free_values(const KernelModel& model, const Samples& samples,
                                     const std::vector<double>& values, bool of_network) {
  constexpr Bytes middling{1 << 20};  // takes about as long on a link as it takes to start
  Samples small;
  bool has_large = false;
  for (const Sample* sample : samples) {
    const auto* transfer = std::get_if<Transfer>(&sample->measured().sizes);
    if (transfer != nullptr && transfer->bytes <= middling) small.push_back(sample);
    has_large = has_large || (transfer != nullptr && transfer->bytes >= middling);
  }
  const auto& [fixed_costs, rates, network] = model.fitted_on;
  std::vector<std::size_t> places;
  for (std::size_t end = 0; const Parameter& parameter : model.parameters) {
    const std::size_t first = std::exchange(end, end + parameter.knots);
    if (has_word(network, parameter.name) != of_network || (has_word(rates, parameter.name) && !has_large)) continue;
    std::vector<double> doubled = values;
    for (std::size_t at = first; at < end; ++at) doubled[at] *= 2;
    if (has_word(fixed_costs, parameter.name) && errors_of(small, doubled) == errors_of(small, values)) continue;
    for (std::size_t at = first; at < end; ++at) places.push_back(at);
  }
  return places;
}

// The base device's own times for the collectives that were not measured, at the sizes of those that were. They weigh
// less than a row, so they yield where the rows show a cost that all share, such as the launch or a slow link.
class Anchors {
 public:
  Anchors(const KernelModel& model, const Samples& samples, const std::vector<double>& start) {
    if (&model != &collective_model || !samples.front()->device().calibration.contains(model.name)) return;
    for (const OpKind kind : unmeasured_collectives(samples)) {
      for (const Sample* sample : samples) {
        Measurement& row = rows_.emplace_back(sample->measured());
        row.kind = kind;
        row.time = from_seconds(anchors_.emplace_back(row, sample->device()).predict(start));
      }
    }
  }

  std::size_t size() const { return anchors_.size(); }

  // A large all-reduce may owe its speed to the switch, so it cannot show that the ring is faster than was thought.
  double error_at(std::size_t index, std::span<const double> values) const {
    constexpr double yielding = 0.5;
    constexpr double firm = 2;
    constexpr Bytes large{8 << 20};
    const Sample& anchor = anchors_[index];
    const double error = error_of(anchor, values);
    const bool is_long_ring = anchor.measured().kind == OpKind::all_gather &&
                              std::get<Transfer>(anchor.measured().sizes).bytes >= large &&
                              anchor.device().tiers.front().topology == Topology::switched;
    return error * (is_long_ring && error < 0 ? firm : yielding);
  }

 private:
  std::deque<Measurement> rows_;  // the anchors point to them
  std::vector<Sample> anchors_;
};

std::vector<double> fit_values(const KernelModel& model, const Samples& samples, const std::vector<double>& start,
                               const std::vector<std::size_t>& places) {
  if (places.empty()) return start;
  const Anchors anchors(model, samples, start);
  std::vector<const Parameter*> owners;
  for (const Parameter& parameter : model.parameters) owners.insert(owners.end(), parameter.knots, &parameter);
  // The logarithm of a parameter is a sine of its unknown, scaled to its bounds. The fit is then smooth and
  // unconstrained.
  const auto values_at = [&](std::span<const double> x) {
    std::vector<double> values = start;
    for (std::size_t unknown = 0; const std::size_t i : places) {
      constexpr double off_the_bound = 0.995;  // at a bound the sine has no slope, so the fit could not move
      const double reach = std::max(1e-9, std::log(owners[i]->most / owners[i]->least) / 2);
      const double middle = std::sqrt(owners[i]->most * owners[i]->least);
      const double angle = std::asin(std::clamp(std::log(start[i] / middle) / reach, -off_the_bound, off_the_bound));
      values[i] = middle * std::exp(reach * std::sin(angle + x[unknown++] / std::max(reach, 1.0)));
    }
    return values;
  };
  const auto errors_at = [&](const std::vector<double>& values) {
    std::vector<double> errors = errors_of(samples, values);
    for (std::size_t i = 0; i < anchors.size(); ++i) errors.push_back(anchors.error_at(i, values));
    return errors;
  };
  const Residuals residuals = [&](std::span<const double> x, std::span<double> out) {
    const std::vector<double> values = values_at(x);
    auto next = std::ranges::copy(errors_at(values), out.begin()).out;
    for (const std::size_t i : places) {
      const auto moved = [&](std::size_t at) { return std::log(values[at] / start[at]); };
      *next++ = std::sqrt(pull_to_start) * moved(i);
      *next++ = i > 0 && owners[i] == owners[i - 1] ? std::sqrt(stiffness) * (moved(i) - moved(i - 1)) : 0;
    }
  };
  const std::size_t count = samples.size() + anchors.size() + 2 * places.size();
  std::vector<double> values = values_at(least_squares(residuals, count, std::vector<double>(places.size())));
  restore_unmeasured(model, start, values, errors_at);
  return values;
}

}  // namespace

const KernelModel& model_of(const Measurement& measured) {
  return measured.beside ? overlap_model : model_for({.sizes = measured.sizes});
}

Sample::Sample(const Measurement& measured, const Device& device)
    : measured_(&measured),
      model_(&model_of(measured)),
      device_(&device),
      op_{.kind = measured.kind, .sizes = measured.sizes} {
  if (measured.network && device.tiers.size() > 1) {
    with_its_network_ = std::make_shared<Device>(device);
    with_its_network_->tiers.back().bandwidth = *measured.network;
    device_ = with_its_network_.get();
  }
  try {
    group_ = footprint_on(measured, *device_);
    work_ = work_of(op_, group_.ranks).value();
    roofline();
  } catch (const ScenarioError& error) {
    throw InputError(measured.where, error.what());
  }
}

double Sample::roofline() const {
  const double ideal = ideal_estimate({op_, work_, *device_, group_, {}}).seconds;
  return measured_->beside ? seconds(measured_->beside->alone) : ideal;
}

double Sample::predict(std::span<const double> values) const {
  const Fit fit(model_->parameters, values);
  if (measured_->beside) return seconds(measured_->beside->alone) * slowdown_beside(fit);
  return model_->estimate({op_, work_, *device_, group_, {}}, fit).seconds;
}

double Sample::slowdown_beside(const Fit& fit) const {
  Device device = *device_;
  device.calibration[std::string(overlap_model.name)].assign(fit.values().begin(), fit.values().end());
  const Bytes bytes = measured_->beside->bytes;
  const Operator other = group_.ranks > 1 ? Operator{.kind = OpKind::all_reduce, .sizes = Transfer{bytes}}
                                          : Operator{.kind = OpKind::custom, .sizes = Work{bytes, bytes}};
  const Demand mine = calibrated_estimate({op_, work_, device, group_, {}}).demand;
  const Demand theirs = calibrated_estimate({other, *work_of(other, group_.ranks), device, group_, {}}).demand;
  ContentionModel contention({.compute_slowdown = overlap_slowdown(device)});
  contention.solve(std::array{&mine, &theirs});
  return 1 / contention.rate(0);
}

std::vector<OpKind> unmeasured_collectives(const Samples& samples) {
  if (std::ranges::all_of(samples, &Sample::leaves_node)) return {};
  std::vector<OpKind> kinds{OpKind::all_reduce, OpKind::all_gather, OpKind::all_to_all};
  for (const Sample* sample : samples) {
    if (sample->leaves_node()) continue;
    const OpKind kind = sample->measured().kind;
    std::erase(kinds, kind == OpKind::reduce_scatter ? OpKind::all_gather
                      : kind == OpKind::send         ? OpKind::all_to_all
                                                     : kind);
  }
  return kinds;
}

// The node comes first, as a collective between nodes also runs inside them.
std::vector<double> fit_parameters(const KernelModel& model, const Samples& samples, const std::vector<double>& start) {
  std::vector<double> values = start;
  for (const bool of_network : {false, true}) {
    Samples part = samples;
    std::erase_if(part, [&](const Sample* sample) {
      return (!model.fitted_on.network.empty() && sample->leaves_node()) != of_network;
    });
    if (!part.empty()) values = fit_values(model, part, values, free_values(model, part, values, of_network));
  }
  return values;
}

std::vector<double> fit_factors(const KernelModel& model, const std::vector<const Sample*>& samples,
                                const std::vector<double>& start, double pull) {
  const auto values_of = [&](const Sample& sample, const std::vector<double>& factors) {
    return with_factors(model, model.values_on(sample.device()), factors);
  };
  const auto write_errors = [&](const std::vector<double>& factors, std::span<double> out) {
    std::vector<double> values;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      if (i == 0 || &samples[i]->device() != &samples[i - 1]->device()) values = values_of(*samples[i], factors);
      out[i] = error_of(*samples[i], values);
    }
  };
  const std::vector<Unknown> unknowns = unknowns_of(model, values_of(*samples.front(), start));
  const auto factors_at = [&](std::span<const double> x) {
    std::vector<double> factors = start;
    for (std::size_t i = 0; i < x.size(); ++i)
      for (double& factor : std::span(factors).subspan(unknowns[i].first, unknowns[i].count))
        factor = std::clamp(factor * std::exp(unknowns[i].direction * x[i]), 1 / largest_factor, largest_factor);
    return factors;
  };
  const Residuals residuals = [&](std::span<const double> x, std::span<double> out) {
    write_errors(factors_at(x), out);
    auto next = out.begin() + std::ssize(samples);
    const auto moved = [&](std::size_t at) { return unknowns[at].direction * x[at]; };
    for (std::size_t i = 0; i < x.size(); ++i) {
      const bool follows_a_knot = i > 0 && unknowns[i].parameter == unknowns[i - 1].parameter;
      *next++ = std::sqrt(pull * pull_to_start) * moved(i);
      *next++ = follows_a_knot ? std::sqrt(pull * stiffness) * (moved(i) - moved(i - 1)) : 0;
    }
  };
  std::vector<double> factors =
      factors_at(least_squares(residuals, samples.size() + 2 * unknowns.size(), std::vector<double>(unknowns.size())));
  std::ranges::transform(factors, start, factors.begin(), rounded_factor);
  restore_unmeasured(model, start, factors, [&](const std::vector<double>& at) {
    std::vector<double> errors(samples.size());
    write_errors(at, errors);
    return errors;
  });
  return factors;
}

}  // namespace streamsim
