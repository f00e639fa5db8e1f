#pragma once

#include <cstdint>
#include <vector>

namespace streamsim {

// A vector clock that also knows which synchronisation steps it could not do without.
//
// Entry s is the latest tick of stream s that is known to have ended. The entry also lists each wait or barrier that
// this knowledge depends on, with the tick that it would fall back to without that step. There are fewer such steps
// than streams, so one pass over a program finds all of its redundant steps.
class Clock {
 public:
  using Tick = std::uint32_t;
  using StepIndex = std::uint32_t;
  static constexpr StepIndex untracked = -1;

  struct Without {
    StepIndex step;
    Tick tick;
  };

  struct Entry {
    Tick tick = 0;
    std::vector<Without> without;
  };

  explicit Clock(std::size_t streams = 0) : entries_(streams) {}

  const Entry& operator[](std::size_t stream) const { return entries_[stream]; }
  bool empty() const { return entries_.empty(); }
  void advance(std::size_t stream, Tick tick) {
    entries_[stream].tick = tick;
    entries_[stream].without.clear();
  }

  // As assignment, but quicker where no step is tracked.
  void assign(const Clock& other) {
    entries_.resize(other.entries_.size());
    for (std::size_t stream = 0; stream < entries_.size(); ++stream) {
      advance(stream, other[stream].tick);
      if (!other[stream].without.empty()) entries_[stream].without = other[stream].without;
    }
  }

  // Takes the later tick of each stream. What that gains depends on the step `through`.
  void merge(const Clock& other, StepIndex through);

 private:
  std::vector<Entry> entries_;
};

}  // namespace streamsim
