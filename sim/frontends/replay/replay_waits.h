#pragma once

// Recovers the waits of a trace, from its sync events where it has them, and else from its times.

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "frontends/replay/replay_facts.h"
#include "frontends/replay/replay_streams.h"

namespace streamsim {

constexpr Time longest_handover = microseconds(10);  // of one kernel to the next on a stream, either way

// An event that ends longer than this before another starts is not what that waited for, unless the pause is long.
constexpr Time longest_wait_latency = microseconds(50);

struct HostWait {
  Time start;
  Time end;
  std::vector<int> awaited;
};

// Who waited for whom on one device, beyond the order of a stream. No answer contradicts the recorded times.
class DeviceWaits {
 public:
  DeviceWaits(const RecordedDevice& device, const std::vector<HostCall>& calls, ReplayFacts& facts);

  std::optional<Time> launch_time(int index) const;
  std::vector<std::pair<int, int>> recorded();             // each source, and the event that waits for it
  std::vector<int> inferred(int index, Time pause) const;  // `pause` is how late it starts for no known cause
  std::vector<HostWait> of_the_host();

 private:
  const SyncEvent* sync_of(const HostCall& call) const;
  void mark_events_after_wait_calls();
  std::vector<int> behind_event(const SyncEvent& sync) const;
  std::vector<int> last_done_on_each_stream(Time launched, Time ended) const;
  HostWait host_wait(const HostCall& call);

  const RecordedDevice& device_;
  const std::vector<DeviceEvent>& events_;
  const std::vector<HostCall>& calls_;
  ReplayFacts& facts_;
  std::vector<const HostCall*> launches_;  // by event
  std::vector<bool> follows_wait_call_;
  std::map<int, StreamHistory> streams_;
  std::map<int, std::multimap<Correlation, int>> awaited_;  // by the stream that waits, and then by its call
};

}  // namespace streamsim
