#include "frontends/replay/replay_measure.h"

#include <algorithm>

namespace streamsim {
namespace {

Time busy_time(const RecordedDevice& device, const auto& counts) {
  Time busy;
  Time covered;
  for (const DeviceEvent& event : device.events) {
    if (!counts(event.kind) || event.end <= covered) continue;
    busy += event.end - std::max(covered, event.start);
    covered = event.end;
  }
  return busy;
}

}  // namespace

Measured measure(const Recording& recording, const std::vector<Time>& offsets) {
  const auto end_of = [&](const RecordedDevice& device) {
    return std::ranges::max(device.events, {}, &DeviceEvent::end).end + offsets[device.file];
  };
  const RecordedDevice& last = *std::ranges::max_element(recording.devices, {}, end_of);
  const Time compute = busy_time(last, [](OpKind kind) { return kind == OpKind::compute; });
  const Time comm = busy_time(last, [](OpKind kind) { return kind == OpKind::comm; });
  const Time either = busy_time(last, [](OpKind kind) { return kind != OpKind::copy; });
  return {end_of(last), compute, comm, compute + comm - either};
}

}  // namespace streamsim
