#include "frontends/replay/kineto/profiler_steps.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>

namespace streamsim {
namespace {

// What one file holds of a step.
struct StepExtent {
  Time origin{std::numeric_limits<std::int64_t>::max()};
  Correlation first = std::numeric_limits<Correlation>::max();
  Correlation last = no_correlation;

  void add(const DeviceEvent& event) {
    origin = std::min(origin, event.start);
    if (event.correlation != no_correlation) first = std::min(first, event.correlation);
    last = std::max(last, event.correlation);
  }

  void rebase(auto& items) const {
    for (auto& item : items) {
      item.start -= origin;
      item.end -= origin;
    }
  }
};

// Leaves the step's events, and notes for how long only others ran between its first and its last.
void keep_events(RecordedDevice& device, int step) {
  const auto first = std::ranges::find(device.events, step, &DeviceEvent::step);
  const Time start = first == device.events.end() ? Time{} : first->start;
  Time end = start;
  for (const DeviceEvent& event : device.events)
    if (event.step == step) end = std::max(end, event.end);
  const auto busy = [&] {
    Time total;
    Time covered = start;
    for (const DeviceEvent& event : device.events) {
      total += std::max(Time{}, std::min(event.end, end) - std::max(event.start, covered));
      covered = std::max(covered, event.end);
    }
    return total;
  };
  const Time with_others = busy();
  std::erase_if(device.events, [&](const DeviceEvent& event) { return event.step != step; });
  device.other_steps = with_others - busy();
}

// The time of the other steps' events that falls into this step's span, where that is enough to matter.
Time crowding_of(const RecordedDevice& device, int step) {
  constexpr double matters = 0.05;
  const auto first = std::ranges::find(device.events, step, &DeviceEvent::step);
  if (first == device.events.end()) return {};
  Time end;
  for (const DeviceEvent& event : device.events)
    if (event.step == step) end = std::max(end, event.end);
  Time others;
  for (const DeviceEvent& event : device.events)
    if (event.step != step) others += std::max(Time{}, std::min(event.end, end) - std::max(event.start, first->start));
  return others > (end - first->start).scaled(matters) ? others : Time{};
}

}  // namespace

void assign_steps(std::vector<StepMark> marks, std::span<RecordedDevice> devices, Recording& recording) {
  std::ranges::stable_sort(marks, {}, &StepMark::start);
  const std::vector<HostCall>& calls = recording.calls.back();
  std::map<int, Time> durations;
  for (const ProfilerStep& step : recording.steps) durations[step.number] = step.duration;
  for (RecordedDevice& device : devices) {
    for (DeviceEvent& event : device.events) {
      if (event.correlation != no_correlation && !calls.empty() && event.correlation < calls.front().correlation)
        continue;  // it was launched before the profiler started
      const HostCall* call = with_correlation(calls, event.correlation);
      const auto next = std::ranges::upper_bound(marks, call ? call->start : event.start, {}, &StepMark::start);
      if (next == marks.begin() || (call != nullptr && call->start > marks.back().end)) continue;
      const StepMark& mark = *std::prev(next);
      event.step = mark.number;
      Time& duration = durations[mark.number];
      duration = std::max(duration, mark.end - mark.start);
    }
  }
  recording.steps.clear();
  for (const auto& [number, duration] : durations) recording.steps.push_back({number, duration});
}

void keep_step(Recording& recording, ProfilerStep step) {
  recording.steps = {step};
  std::map<std::size_t, StepExtent> extents;
  Time crowding;
  for (RecordedDevice& device : recording.devices) {
    crowding = std::max(crowding, crowding_of(device, step.number));
    keep_events(device, step.number);
    for (const DeviceEvent& event : device.events) extents[device.file].add(event);
  }
  if (crowding > Time{})
    recording.warnings.push_back(fmt::format(
        "Other steps' kernels take {} within the span of {}. The replay leaves them out, so its GPU may seem idle "
        "there; the whole trace has them.",
        to_text(crowding), step.name()));
  std::erase_if(recording.devices, [](const RecordedDevice& device) { return device.events.empty(); });
  for (RecordedDevice& device : recording.devices) {
    extents.at(device.file).rebase(device.events);
    extents.at(device.file).rebase(device.host_gaps);
  }
  for (const auto& entry : extents) {
    const StepExtent& extent = entry.second;
    std::vector<HostCall>& calls = recording.calls[entry.first];
    std::erase_if(
        calls, [&](const HostCall& call) { return call.correlation < extent.first || call.correlation > extent.last; });
    extent.rebase(calls);
    extent.rebase(recording.spans[entry.first].operators);
    extent.rebase(recording.spans[entry.first].annotations);
  }
}

}  // namespace streamsim
