#include "engine/contention.h"

#include <cmath>

namespace streamsim {
namespace {

constexpr double least_free_sms = 0.1;

bool communicates(const Demand& demand) { return std::ranges::max(demand.links) > 0; }

// Blocks that lose their SMs run in a later wave.
double wave_limit(double blocks, double free_sms) {
  constexpr double slack = 1e-9;
  return blocks == 0 ? 1 : std::ceil(blocks - slack) / std::ceil(blocks / free_sms - slack);
}

}  // namespace

bool asks_for_anything(const Demand& demand) {
  return demand.sms > 0 || demand.memory > 0 || demand.held_sms > 0 || communicates(demand);
}

void ContentionModel::solve(std::span<const Demand* const> running) {
  double free_sms = 1;
  int transfers = 0;
  for (const Demand* demand : running) {
    free_sms -= demand->held_sms;
    transfers += communicates(*demand) ? 1 : 0;
  }
  free_sms = std::max(free_sms, least_free_sms);

  claims_.resize(running.size());
  for (std::size_t i = 0; i < running.size(); ++i) {
    claims_[i] = {{running[i]->sms, running[i]->memory}, wave_limit(running[i]->blocks, free_sms)};
    std::ranges::copy(running[i]->links, claims_[i].demand.begin() + 2);
  }
  std::array<double, resources> capacity{};
  capacity.fill(1);
  capacity[0] = free_sms;
  share_fairly<resources>(claims_, capacity);

  if (transfers == 0 || transfers == std::ssize(running)) return;
  for (std::size_t i = 0; i < running.size(); ++i)
    claims_[i].rate /= communicates(*running[i]) ? rules_.comm_slowdown : rules_.compute_slowdown;
}

}  // namespace streamsim
