#include "engine/contention.h"

#include <cmath>

namespace streamsim {
namespace {

constexpr double least_free_sms = 0.1;

// Blocks that lose their SMs run in a later wave.
double wave_limit(double blocks, double free_sms) {
  constexpr double slack = 1e-9;
  return blocks == 0 ? 1 : std::ceil(blocks - slack) / std::ceil(blocks / free_sms - slack);
}

}  // namespace

bool uses_links(const Demand& demand) { return std::ranges::max(demand.links) > 0; }

bool asks_for_anything(const Demand& demand) {
  return demand.sms > 0 || demand.memory > 0 || demand.held_sms > 0 || uses_links(demand);
}

void ContentionModel::solve(std::span<const Demand* const> running) {
  if (running.size() != 2) return solve_anew(running);
  constexpr unsigned slot_bits = 7;
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  std::uint64_t hash = 0;
  for (const Demand* demand : running) hash = (hash + reinterpret_cast<std::uintptr_t>(demand)) * golden_ratio;
  pairs_.resize(1U << slot_bits);
  SolvedPair& pair = pairs_[hash >> (64 - slot_bits)];
  if (pair.running[0] != running[0] || pair.running[1] != running[1]) {
    solve_anew(running);
    pair = {{running[0], running[1]}, {rate(0), rate(1)}};
  }
  for (std::size_t i = 0; i < 2; ++i) claims_[i].rate = pair.rates[i];
}

void ContentionModel::solve_anew(std::span<const Demand* const> running) {
  double free_sms = 1;
  double disturbance = 0;
  int transfers = 0;
  for (const Demand* demand : running) {
    free_sms -= demand->held_sms;
    disturbance += demand->disturbance;
    transfers += uses_links(*demand) ? 1 : 0;
  }
  free_sms = std::max(free_sms, least_free_sms);

  claims_.resize(std::max(claims_.size(), running.size()));
  for (std::size_t i = 0; i < running.size(); ++i) {
    claims_[i] = {{running[i]->sms, running[i]->memory}, wave_limit(running[i]->blocks, free_sms)};
    std::ranges::copy(running[i]->links, claims_[i].demand.begin() + 2);
  }
  std::array<double, resources> capacity{};
  capacity.fill(1);
  capacity[0] = free_sms;
  share_fairly<resources>(std::span(claims_).first(running.size()), capacity);

  if (transfers == 0 || transfers == std::ssize(running)) return;
  for (std::size_t i = 0; i < running.size(); ++i)
    claims_[i].rate /= uses_links(*running[i]) ? rules_.comm_slowdown
                                               : rules_.compute_slowdown * disturbed_by(disturbance, *running[i]);
}

}  // namespace streamsim
