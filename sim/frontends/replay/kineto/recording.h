#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "graph/kinds.h"
#include "hardware/placement.h"

// What a replay keeps of profiler traces. A file's times count from its first kernel, copy or memset.
namespace streamsim {

// Joins a call on the host to what it did on the device. The numbers rise in the order of the calls.
using Correlation = std::int64_t;
constexpr Correlation no_correlation = -1;
constexpr int unnamed = -1;

struct RecordedCollective {
  std::string group;           // tells its process group from the others
  std::optional<OpKind> kind;  // where there is an estimate for it
  Bytes bytes;
  Ranks ranks;  // empty where they are unknown
  bool is_point_to_point = false;
};

struct DeviceEvent {
  Time start;
  Time end;
  Correlation correlation = no_correlation;
  std::int64_t sequence = unnamed;  // of a collective in its process group, the same on each rank
  int step = unnamed;               // the number of the profiler step that launched it
  int name = 0;                     // these three index the lists of its Recording
  int stream = 0;
  int collective = unnamed;
  OpKind kind = OpKind::compute;  // or comm; a copy stands for a memset too
  bool ends_on_host = false;      // a copy from the device
};

struct HostCall {
  enum Kind : std::uint8_t { other, copy, stream_wait, local_sync, device_sync };
  Time start;
  Time end;
  Correlation correlation = no_correlation;
  Kind kind = other;
  int thread = 0;
};

// An operator of PyTorch's on the host, or a stretch that the program has named with record_function.
struct HostSpan {
  Time start;
  Time end;
  int name = 0;  // indexes Recording::host_names
  int thread = 0;
};

struct HostSpans {
  std::vector<HostSpan> operators;
  std::vector<HostSpan> annotations;
};

struct ProfilerStep {
  int number = 0;
  Time duration;  // on the host; the longest of any rank

  std::string name() const { return "ProfilerStep#" + std::to_string(number); }
};

// The device's account of a call that waits.
struct SyncEvent {
  Correlation correlation = no_correlation;
  int stream = unnamed;  // that waits, or that the host waits for
  int event_stream = unnamed;
  Correlation event_record = no_correlation;
  bool is_stream_wait = false;
};

// A stretch in which a device waits for its host.
struct HostGap {
  Time start;
  Time end;
};

struct RecordedDevice {
  Rank rank = 0;
  std::size_t file = 0;
  std::vector<DeviceEvent> events;  // by start
  std::vector<SyncEvent> syncs;     // by correlation
  std::vector<HostGap> host_gaps;   // in the whole trace, as one step's work may fill the pauses of another
  Time other_steps;                 // within the span of a step that was kept: only events that were left out run
};

struct Recording {
  std::vector<RecordedDevice> devices;       // by rank
  std::vector<std::vector<HostCall>> calls;  // by file, and then by correlation
  std::vector<HostSpans> spans;              // by file
  std::vector<ProfilerStep> steps;           // those that launched anything, by number
  std::vector<std::string> names;
  std::vector<int> lookalikes;  // the names that count as compute, and read like communication
  std::vector<std::string> host_names;
  std::vector<std::string> streams;
  std::vector<RecordedCollective> collectives;
  std::string device_name;
  Bytes capacity;
  int world = 0;  // the ranks of the recorded job; 0 where no file says
  bool is_renumbered = false;
  std::vector<std::string> warnings;
};

// In a list that is sorted by correlation; null where there is none.
template <class Item>
const Item* with_correlation(const std::vector<Item>& sorted, Correlation correlation) {
  const auto found = std::ranges::lower_bound(sorted, correlation, {}, &Item::correlation);
  return correlation == no_correlation || found == sorted.end() || found->correlation != correlation ? nullptr
                                                                                                     : &*found;
}

// A call may return only after its event has started, or, as a copy does, after it has ended.
inline Time launched_at(const HostCall& call, const DeviceEvent& event) {
  return std::min(call.kind == HostCall::other ? call.end : call.start, event.start);
}

}  // namespace streamsim
