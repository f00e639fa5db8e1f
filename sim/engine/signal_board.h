#pragma once

// The state of every event and barrier while the engine runs: how many streams have signalled it, and which wait.

#include <algorithm>
#include <span>
#include <vector>

#include "engine/large_array.h"
#include "engine/rank_folding.h"
#include "engine/stream_code.h"

namespace streamsim {

struct Signal {
  int signallers = 0;  // that have come
  int waiters = -1;    // the first stream of a chain
  Time time;
  InstanceId cause = no_instance;
};

// Every rank's signals. The ranks of a part reach one at about the same time, so their copies of it lie side by side.
class SignalBoard {
 public:
  struct OfRank {
    Signal* first;
    std::size_t stride;
    const StreamCode::Signal* code;

    Signal& operator[](std::size_t signal) const { return first[signal * stride]; }
    bool has_fired(std::size_t signal) const { return (*this)[signal].signallers == code[signal].signallers; }
  };

  SignalBoard(const RankFolding& folding, std::span<const StreamCode> parts) {
    std::vector<std::size_t> ranks_in(parts.size());
    for (const SimulatedRank& rank : folding.ranks()) ++ranks_in[rank.part];
    std::vector<std::size_t> next{0};  // by part, where its next rank's signals start
    for (std::size_t part = 0; part < parts.size(); ++part)
      next.push_back(next.back() + ranks_in[part] * std::max<std::size_t>(1, parts[part].signals.size()));
    signals_ = large_array<Signal>(next.back());
    for (const SimulatedRank& rank : folding.ranks())
      ranks_.push_back({&signals_[next[rank.part]++], ranks_in[rank.part], parts[rank.part].signals.data()});
  }

  OfRank of(int rank) const { return ranks_[rank]; }

 private:
  std::vector<Signal> signals_;
  std::vector<OfRank> ranks_;
};

}  // namespace streamsim
