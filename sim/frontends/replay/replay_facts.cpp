#include "frontends/replay/replay_facts.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "frontends/replay/kineto/recording.h"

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

Words replay_caveats(const Recording& recording, const ReplayFacts& facts, bool prices_collectives) {
  Words sentences;
  const auto lacks_syncs = [](const RecordedDevice& device) {
    const auto is_elsewhere = [&](const DeviceEvent& event) { return event.stream != device.events.front().stream; };
    return device.syncs.empty() && std::ranges::any_of(device.events, is_elsewhere);
  };
  if (std::ranges::any_of(recording.devices, lacks_syncs))
    sentences.emplace_back(
        "The trace does not say which stream waited for which, so those dependencies are inferred, and a what-if may "
        "miss some. The profiler's enable_cuda_sync_events records them.");
  if (facts.stream_waits.inferred + facts.host_waits.inferred + facts.launches.inferred > 0)
    sentences.push_back(fmt::format("Inferred from the recorded times: {} between streams, {} by the host and {}.",
                                    counted(facts.stream_waits.inferred, "wait"),
                                    counted(facts.host_waits.inferred, "wait"),
                                    counted(facts.launches.inferred, "launch time")));
  if (facts.unexplained > facts.measured.makespan.scaled(0.01))
    sentences.push_back(
        fmt::format("Streams pause for {} in all with no cause in the trace. Only host_gaps: false drops that.",
                    to_text(facts.unexplained)));
  if (facts.measured.makespan == Time{}) sentences.emplace_back("Every kernel in the trace has a duration of 0.");
  if (recording.is_renumbered)
    sentences.emplace_back("The traces do not give each device a rank, so the devices are numbered in order.");
  const auto of_all = [&](std::int64_t some) {
    return fmt::format("{} of {}", with_commas(some), counted(facts.comm_kernels, "comm kernel"));
  };
  if (recording.devices.size() > 1 && facts.met < facts.comm_kernels)
    sentences.push_back(of_all(facts.comm_kernels - facts.met) +
                        " could not be matched across ranks, and so wait for no other rank.");
  else if (facts.comm_kernels > facts.priced && std::ssize(recording.devices) < std::max(2, recording.world))
    sentences.emplace_back("Comm kernels keep any time that they spent waiting for ranks with no trace here.");
  if (!prices_collectives) return sentences;
  sentences.emplace_back("The cluster prices collectives only; timing.operators.compute.scale changes the kernels.");
  if (facts.priced < facts.comm_kernels)
    sentences.push_back(
        of_all(facts.comm_kernels - facts.priced) +
        " keep their recorded time: the trace lacks their size or group, or their kind has no estimate.");
  return sentences;
}

}  // namespace streamsim
