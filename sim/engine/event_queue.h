#pragma once

// The engine's queue of future events. Each owner is a stream.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "core/units.h"

namespace streamsim {

// At most one event for each owner, the earliest first, and among equal times the one posted first.
//
// It is a tournament: each node holds the earlier of its two children, and the leaves are the owners. Unlike a heap it
// replaces an event in place, along a path that is known beforehand, so no branch depends on the times.
class EventQueue {
 public:
  explicit EventQueue(std::size_t owners = 0) : leaves_(std::bit_ceil(owners)), nodes_(2 * leaves_, never) {}

  bool empty() const { return nodes_[1] == never; }
  Time first_time() const { return {static_cast<std::int64_t>(nodes_[1] >> 64U)}; }
  int first_owner() const { return static_cast<int>(nodes_[1] & (leaves_ - 1)); }

  // Replaces the owner's event, if it has one. The time is not negative.
  void post(int owner, Time time) { set(owner, static_cast<Key>(time.count) << 64U | (sequence_ += leaves_) | owner); }
  void cancel(int owner) { set(owner, never); }

 private:
  __extension__ using Key = unsigned __int128;  // from the top: time, sequence number, owner
  static constexpr Key never = ~Key{};

  void set(int owner, Key key) {
    std::size_t node = leaves_ + owner;
    for (nodes_[node] = key; node > 1; node /= 2) {
      const Key rival = nodes_[node ^ 1U];
      nodes_[node / 2] = key = rival < key ? rival : key;
    }
  }

  std::size_t leaves_;
  std::vector<Key> nodes_;
  std::uint64_t sequence_ = 0;
};

}  // namespace streamsim
