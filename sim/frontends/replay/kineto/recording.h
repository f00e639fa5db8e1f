#pragma once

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
  int name = 0;  // these three index the lists of its Recording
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
};

// The device's account of a call that waits.
struct SyncEvent {
  Correlation correlation = no_correlation;
  int stream = unnamed;  // that waits, or that the host waits for
  int event_stream = unnamed;
  Correlation event_record = no_correlation;
  bool is_stream_wait = false;
};

struct RecordedDevice {
  Rank rank = 0;
  std::size_t file = 0;
  std::vector<DeviceEvent> events;  // by start
  std::vector<SyncEvent> syncs;     // by correlation
};

struct Recording {
  std::vector<RecordedDevice> devices;       // by rank
  std::vector<std::vector<HostCall>> calls;  // by file, and then by correlation
  std::vector<std::string> names;
  std::vector<std::string> streams;
  std::vector<RecordedCollective> collectives;
  std::string device_name;
  Bytes capacity;
  int world = 0;  // the ranks of the recorded job; 0 where no file says
  bool is_renumbered = false;
};

}  // namespace streamsim
