#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "frontends/replay/kineto/recording.h"

namespace streamsim {

// Answers which of a device's events came before something. Events go by their index in the device's list.
class StreamHistory {
 public:
  static constexpr int none = -1;
  static constexpr Time earliest{std::numeric_limits<std::int64_t>::min()};

  void add(int index, const DeviceEvent& event, Time launched) {
    Entry entry{index, launched, event.end, event.correlation};
    if (!entries_.empty()) {
      entry.launched = std::max(entry.launched, entries_.back().launched);
      entry.end = std::max(entry.end, entries_.back().end);
      entry.correlation = std::max(entry.correlation, entries_.back().correlation);
    }
    entries_.push_back(entry);
  }

  // The last event that was launched by the one time and had ended by the other.
  int last_done(Time launched, Time ended) const {
    return last_where([&](const Entry& entry) { return entry.launched <= launched && entry.end <= ended; });
  }

  int last_before(Correlation call) const {
    return last_where([&](const Entry& entry) { return entry.correlation < call; });
  }

  int first_after(Correlation call) const {
    const auto found = std::ranges::upper_bound(entries_, call, {}, &Entry::correlation);
    return found == entries_.end() ? none : found->index;
  }

 private:
  // Each figure is the highest so far, which keeps the list sorted by all of them.
  struct Entry {
    int index;
    Time launched;
    Time end;
    Correlation correlation;
  };

  int last_where(const auto& holds) const {
    const auto found = std::ranges::partition_point(entries_, holds);
    return found == entries_.begin() ? none : std::prev(found)->index;
  }

  std::vector<Entry> entries_;
};

}  // namespace streamsim
