#pragma once

// How fast each running operator goes, as a share of its solo speed. Two things can slow it:
//
// - Its own device, whose SMs, memory and outgoing links it shares with what else runs there (contention.h).
// - An incoming link. A send arrives over its receiver's, and a collective over that of each of its members.

#include <span>
#include <vector>

#include "engine/contention.h"

namespace streamsim {

// An operator is known by its stream, which runs one at a time. A `rank` indexes RankFolding::ranks().
class Rates {
 public:
  Rates(const Job& job, std::size_t streams);

  void start(int stream, int rank, TaskId task, const Demand& demand);  // at a rate of 1
  void finish(int stream);                                              // does nothing unless it was started

  bool is_stale() const { return !stale_devices_.empty() || !stale_links_.empty(); }
  // Solves again where operators have started or finished, and returns the streams whose rates may have changed.
  std::span<const int> update();
  double of(int stream) const { return std::min(running_[stream].own_rate, running_[stream].incoming_rate); }

  bool has_crowded_a_receiver() const { return has_crowded_a_receiver_; }

 private:
  struct Running {
    const Demand* demand = nullptr;
    TaskId task = no_task;
    int rank = 0;
    bool receives = false;  // over its own rank's links, as a collective does
    std::span<const RankFolding::Route> routes;
    double own_rate = 1;
    double incoming_rate = 1;
  };

  struct RankState {
    std::vector<int> running;
    std::vector<int> incoming;  // the sends to it and its own collectives, by task
    int sends_to_it = 0;
    bool is_device_stale = false;
    bool are_links_stale = false;
  };

  void enter_links(int stream, int rank, bool is_send);
  void leave_links(int stream, int rank, bool is_send);
  void touch_device(int rank);
  void touch_links(int rank);
  void solve_device(RankState& state);
  void solve_links(RankState& state);

  const Job& job_;
  bool has_sends_;
  ContentionModel contention_;
  std::vector<Running> running_;  // by stream
  std::vector<RankState> ranks_;
  std::vector<int> stale_devices_;
  std::vector<int> stale_links_;
  std::vector<int> changed_;
  std::vector<const Demand*> demands_;
  std::vector<Claim<limits::tiers>> claims_;
  bool has_crowded_a_receiver_ = false;
};

}  // namespace streamsim
