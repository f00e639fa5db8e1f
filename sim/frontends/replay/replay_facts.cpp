#include "frontends/replay/replay_facts.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <span>

#include "core/text.h"
#include "frontends/replay/kineto/recording.h"

namespace streamsim {
namespace {

void warn_of_lookalikes(const Recording& recording, Words& sentences) {
  constexpr std::size_t most = 3;
  std::map<int, Time> times;
  for (const RecordedDevice& device : recording.devices)
    for (const DeviceEvent& event : device.events)
      if (event.kind == OpKind::compute && std::ranges::binary_search(recording.lookalikes, event.name))
        times[event.name] += event.end - event.start;
  std::vector<std::pair<int, Time>> longest(times.begin(), times.end());
  std::ranges::stable_sort(longest, std::greater{}, &std::pair<int, Time>::second);
  Words named;
  for (const auto& [name, time] : std::span(longest).first(std::min(longest.size(), most)))
    named.push_back(fmt::format("'{}' ({})", recording.names[name], to_text(time)));
  if (longest.size() > most) named.push_back(fmt::format("and {} more", longest.size() - most));
  if (!named.empty())
    sentences.push_back(fmt::format(
        "These kernels look like communication, and count as compute unless replay.comm_names names them: {}.",
        join(named)));
}

// A span runs from the first kernel to the last, so it misses a wait for the data loader at the start of a step.
void warn_of_time_outside(const Recording& recording, Time span, Words& sentences) {
  Time on_host;
  for (const ProfilerStep& step : recording.steps) on_host += step.duration;
  if (on_host > span.scaled(1.1))
    sentences.push_back(fmt::format(
        "The host spends {} in {}, and the GPU's work spans {}. The rest lies before the first kernel or after the "
        "last, and is in neither the verdict nor the replay.",
        to_text(on_host), counted(std::ssize(recording.steps), "profiler step"), to_text(span)));
}

void warn_of_kernels_outside(const Recording& recording, Time span, Words& sentences) {
  Time longest;
  for (const RecordedDevice& device : recording.devices) {
    Time outside;
    for (const DeviceEvent& event : device.events)
      if (event.step == unnamed) outside += event.end - event.start;
    longest = std::max(longest, outside);
  }
  if (!recording.steps.empty() && longest > span.scaled(0.01))
    sentences.push_back(
        fmt::format("Kernels that no profiler step launched take {}. They count in the span and the verdict, and in no "
                    "step; replay.step leaves them out.",
                    to_text(longest)));
}

}  // namespace

Words replay_caveats(const Recording& recording, const ReplayFacts& facts, bool prices_collectives) {
  Words sentences = recording.warnings;
  warn_of_lookalikes(recording, sentences);
  warn_of_time_outside(recording, facts.measured.makespan, sentences);
  warn_of_kernels_outside(recording, facts.measured.makespan, sentences);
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
