#pragma once

// Streams the events of a trace from Kineto, PyTorch's profiler, without holding the file in memory.

#include <array>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>

namespace streamsim {

// The values of an event that a replay reads, as they are written. One that is absent is empty.
class TraceEvent {
 public:
  // clang-format off
  enum Field : std::uint8_t {
    phase, category, name, pid, tid, ts, dur,
    device, stream, correlation, sync_kind, event_stream, event_record, track_name, sequence,
    collective, elements_in, elements_out, dtype, group_size, group_name, group_ranks, fields
  };
  // clang-format on

  std::string& operator[](Field field) { return values_.at(field); }
  const std::string& operator[](Field field) const { return values_.at(field); }
  void clear() {
    for (std::string& value : values_) value.clear();
  }

 private:
  std::array<std::string, fields> values_;
};

// All that is kept of the top level, which also holds the names of users and hosts.
struct TraceHeader {
  std::string rank;
  std::string world;
  std::string device_name;
  std::string device_bytes;
};

// what() continues a sentence that starts with the file's name.
class BadTrace : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Reads a Chrome trace, plain or gzipped, one event at a time.
TraceHeader scan_trace(const std::string& path, const std::function<void(const TraceEvent&)>& visit);

}  // namespace streamsim
