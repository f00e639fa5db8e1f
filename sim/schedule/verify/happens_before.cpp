#include "schedule/verify/happens_before.h"

#include <algorithm>

namespace streamsim {
namespace {

Clock::Tick tick_without(const Clock::Entry& entry, Clock::StepIndex step) {
  const auto found = std::ranges::find(entry.without, step, &Clock::Without::step);
  return found == entry.without.end() ? entry.tick : found->tick;
}

}  // namespace

void Clock::merge(const Clock& other, StepIndex through) {
  for (std::size_t stream = 0; stream < entries_.size(); ++stream) {
    Entry& own = entries_[stream];
    const Entry& heard = other.entries_[stream];
    const bool is_news = heard.tick > own.tick;
    if (own.without.empty() && heard.without.empty() && through == untracked) {
      own.tick = std::max(own.tick, heard.tick);
      continue;
    }
    Entry merged{std::max(own.tick, heard.tick)};
    for (const Without& each : (is_news ? heard : own).without) {
      const Tick tick = std::max(each.tick, tick_without(is_news ? own : heard, each.step));
      if (tick < merged.tick) merged.without.push_back({each.step, tick});
    }
    if (is_news && through != untracked) merged.without.push_back({through, own.tick});
    own = std::move(merged);
  }
}

}  // namespace streamsim
