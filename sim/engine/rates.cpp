#include "engine/rates.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace streamsim {

Rates::Rates(const Job& job, std::size_t streams)
    : job_(job),
      has_sends_(job.folding->has_sends()),
      contention_(job.rules),
      running_(streams),
      ranks_(job.folding->ranks().size()) {}

void Rates::start(int stream, int rank, TaskId task, const Demand& demand) {
  Running& op = running_[stream] = {&demand, task, rank};
  ranks_[rank].running.push_back(stream);
  if (ranks_[rank].running.size() > 1) touch_device(rank);
  // Collectives load both directions alike, so without sends the outgoing links say all.
  if (!has_sends_ || !uses_links(demand)) return;
  op.receives = job_.graph->op(task).kind != OpKind::send;
  if (op.receives)
    enter_links(stream, rank, false);
  else if (!demand.has_own_link)
    op.routes = job_.folding->routes_from((*job_.graph)[task].placement, rank);
  for (const RankFolding::Route& route : op.routes) enter_links(stream, route.to, true);
}

void Rates::finish(int stream) {
  Running& op = running_[stream];
  if (std::exchange(op.demand, nullptr) == nullptr) return;
  std::erase(ranks_[op.rank].running, stream);
  if (!ranks_[op.rank].running.empty()) touch_device(op.rank);
  if (op.receives) leave_links(stream, op.rank, false);
  for (const RankFolding::Route& route : op.routes) leave_links(stream, route.to, true);
}

// They are kept by task, so that rounding does not depend on the order of an instant's events.
void Rates::enter_links(int stream, int rank, bool is_send) {
  RankState& state = ranks_[rank];
  const auto task_of = [&](int each) { return running_[each].task; };
  state.incoming.insert(std::ranges::upper_bound(state.incoming, task_of(stream), {}, task_of), stream);
  state.sends_to_it += is_send ? 1 : 0;
  if (state.incoming.size() > 1) touch_links(rank);
}

void Rates::leave_links(int stream, int rank, bool is_send) {
  RankState& state = ranks_[rank];
  std::erase(state.incoming, stream);
  state.sends_to_it -= is_send ? 1 : 0;
  if (!state.incoming.empty()) touch_links(rank);
}

void Rates::touch_device(int rank) {
  if (!std::exchange(ranks_[rank].is_device_stale, true)) stale_devices_.push_back(rank);
}

void Rates::touch_links(int rank) {
  if (!std::exchange(ranks_[rank].are_links_stale, true)) stale_links_.push_back(rank);
}

std::span<const int> Rates::update() {
  changed_.clear();
  for (const int rank : stale_devices_) solve_device(ranks_[rank]);
  stale_devices_.clear();
  for (const int rank : stale_links_) solve_links(ranks_[rank]);
  stale_links_.clear();
  return changed_;
}

void Rates::solve_device(RankState& state) {
  state.is_device_stale = false;
  demands_.clear();
  for (const int stream : state.running) demands_.push_back(running_[stream].demand);
  if (demands_.size() > 1) contention_.solve(demands_);
  for (std::size_t i = 0; i < demands_.size(); ++i) {
    Running& op = running_[state.running[i]];
    const double rate = demands_.size() > 1 ? contention_.rate(i) : 1;
    if (std::exchange(op.own_rate, rate) == rate) continue;
    changed_.push_back(state.running[i]);
    if (op.receives) touch_links(op.rank);
    for (const RankFolding::Route& route : op.routes) touch_links(route.to);
  }
}

// A transfer asks for no more than its own device lets it send, which leaves the rest of the link to the others.
void Rates::solve_links(RankState& state) {
  state.are_links_stale = false;
  claims_.clear();
  std::array<double, limits::tiers> load{};
  for (const int stream : state.incoming) {
    claims_.push_back({running_[stream].demand->links, running_[stream].own_rate});
    std::ranges::transform(load, claims_.back().demand, load.begin(), std::plus{});
  }
  const bool is_crowded = state.sends_to_it > 0 && std::ranges::max(load) > 1;
  if (is_crowded) {
    std::array<double, limits::tiers> capacity{};
    capacity.fill(1);
    share_fairly<limits::tiers>(claims_, capacity);
    has_crowded_a_receiver_ = true;
  }
  for (std::size_t i = 0; i < claims_.size(); ++i) {
    const double rate = is_crowded ? claims_[i].rate : 1;
    if (std::exchange(running_[state.incoming[i]].incoming_rate, rate) != rate) changed_.push_back(state.incoming[i]);
  }
}

}  // namespace streamsim
