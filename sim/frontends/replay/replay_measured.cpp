#include "frontends/replay/replay_measured.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "frontends/replay/replay_waits.h"

namespace streamsim {
namespace {

// Some of one device's events, by start. It has at least one.
struct DeviceSlice {
  const RecordedDevice* device = nullptr;
  std::vector<const DeviceEvent*> events;

  Time start() const { return events.front()->start; }
  Time end() const { return std::ranges::max(events, {}, &DeviceEvent::end)->end; }
};

std::vector<DeviceSlice> whole_devices(const Recording& recording) {
  std::vector<DeviceSlice> slices;
  for (const RecordedDevice& device : recording.devices) {
    slices.push_back({&device});
    for (const DeviceEvent& event : device.events) slices.back().events.push_back(&event);
  }
  return slices;
}

Time busy_time(const DeviceSlice& slice, const auto& counts) {
  Time busy;
  Time covered = slice.start();
  for (const DeviceEvent* event : slice.events) {
    if (!counts(event->kind) || event->end <= covered) continue;
    busy += event->end - std::max(covered, event->start);
    covered = event->end;
  }
  return busy;
}

// How long a device has waited for its host, by any moment of the span of its events.
class HostGaps {
 public:
  explicit HostGaps(const RecordedDevice& device) {
    const Time end = std::ranges::max(device.events, {}, &DeviceEvent::end).end;
    Time total;
    for (const HostGap& gap : device.host_gaps) {
      if (gap.start < device.events.front().start || gap.end > end) continue;
      total += gap.end - gap.start;
      gaps_.push_back({gap.start, gap.end, total});
    }
  }

  Time before(Time moment) const {
    const auto next = std::ranges::upper_bound(gaps_, moment, {}, &Gap::start);
    if (next == gaps_.begin()) return {};
    const Gap& gap = *std::prev(next);
    return gap.total_at_end - std::max(Time{}, gap.end - moment);
  }

 private:
  struct Gap {
    Time start;
    Time end;
    Time total_at_end;
  };

  std::vector<Gap> gaps_;
};

using GapsByDevice = std::map<const RecordedDevice*, HostGaps>;

GapsByDevice host_gaps_of(const Recording& recording) {
  GapsByDevice gaps;
  for (const RecordedDevice& device : recording.devices) gaps.try_emplace(&device, device);
  return gaps;
}

Measured measure_slice(const DeviceSlice& slice, const GapsByDevice& all_gaps) {
  const HostGaps& gaps = all_gaps.at(slice.device);
  const Time compute = busy_time(slice, [](OpKind kind) { return kind == OpKind::compute; });
  const Time comm = busy_time(slice, [](OpKind kind) { return kind == OpKind::comm; });
  const Time kernels = busy_time(slice, [](OpKind kind) { return kind != OpKind::copy; });
  return {.makespan = slice.end() - slice.start(),
          .compute = compute,
          .comm = comm,
          .overlapped = compute + comm - kernels,
          .copies = busy_time(slice, [](OpKind) { return true; }) - kernels,
          .host_bound = gaps.before(slice.end()) - gaps.before(slice.start())};
}

Measured measure_slices(const std::vector<DeviceSlice>& slices, const GapsByDevice& gaps,
                        const std::vector<Time>& offsets) {
  const auto start_of = [&](const DeviceSlice& slice) { return slice.start() + offsets[slice.device->file]; };
  const auto end_of = [&](const DeviceSlice& slice) { return slice.end() + offsets[slice.device->file]; };
  const DeviceSlice& last = *std::ranges::max_element(slices, {}, end_of);
  Measured measured = measure_slice(last, gaps);
  measured.makespan = end_of(last) - start_of(*std::ranges::min_element(slices, {}, start_of));
  return measured;
}

// A thread that launches nothing, such as a data loader's, runs beside the gaps and does not cause them. Some traces
// number the threads of calls and of operators differently, and then all are kept.
std::vector<HostSpan> on_launching_threads(const std::vector<HostSpan>& spans, const RecordedDevice& device,
                                           const std::vector<HostCall>& calls) {
  std::set<int> threads;
  for (const DeviceEvent& event : device.events)
    if (const HostCall* call = with_correlation(calls, event.correlation)) threads.insert(call->thread);
  std::vector<HostSpan> kept;
  std::ranges::copy_if(spans, std::back_inserter(kept),
                       [&](const HostSpan& span) { return threads.contains(span.thread); });
  return kept.empty() ? spans : kept;
}

// Each moment of a gap goes to the span that started last among those that are open.
HostCulprits culprits_among(std::vector<HostSpan> spans, const HostGaps& gaps, const std::vector<std::string>& names) {
  constexpr std::size_t most = 5;
  std::ranges::stable_sort(spans, {},
                           [](const HostSpan& span) { return std::pair(span.start.count, -span.end.count); });
  std::vector<Time> times(names.size());
  std::vector<const HostSpan*> open;
  Time now;
  const auto advance_to = [&](Time moment) {
    while (!open.empty() && now < moment) {
      const Time until = std::clamp(open.back()->end, now, moment);
      times[open.back()->name] += gaps.before(until) - gaps.before(now);
      if (open.back()->end <= moment) open.pop_back();
      now = until;
    }
    now = moment;
  };
  for (const HostSpan& span : spans) {
    advance_to(span.start);
    open.push_back(&span);
  }
  advance_to({std::numeric_limits<std::int64_t>::max()});

  std::vector<HostCulprit> culprits;
  for (std::size_t name = 0; name < names.size(); ++name)
    if (times[name] > Time{}) culprits.push_back({names[name], times[name]});
  std::ranges::stable_sort(culprits, std::greater{}, &HostCulprit::time);
  culprits.resize(std::min(culprits.size(), most));
  return {std::move(culprits), std::accumulate(times.begin(), times.end(), Time{})};
}

Time exposed_comm(const Measured& rank) { return rank.comm - rank.overlapped; }

// A device that does little, or takes no part in the communication, holds nobody up.
std::size_t awaited_among(const std::vector<Measured>& ranks) {
  const Time longest = std::ranges::max(ranks, {}, &Measured::makespan).makespan;
  const auto order = [&](const Measured& rank) {
    return std::tuple(rank.makespan.times(2) < longest, rank.comm == Time{}, exposed_comm(rank).count,
                      -rank.makespan.count);
  };
  return std::ranges::min_element(ranks, {}, order) - ranks.begin();
}

}  // namespace

// A launch's usual latency is the host's, and so is a long pause before an event whose launch was not recorded.
void find_host_gaps(Recording& recording) {
  for (RecordedDevice& device : recording.devices) {
    Time covered = device.events.front().start;
    for (const DeviceEvent& event : device.events) {
      const HostCall* call =
          event.start > covered ? with_correlation(recording.calls[device.file], event.correlation) : nullptr;
      if (call != nullptr && launched_at(*call, event) > covered)
        device.host_gaps.push_back({covered, std::min(event.start, launched_at(*call, event) + longest_handover)});
      else if (call == nullptr && event.start - covered > longest_handover)
        device.host_gaps.push_back({covered, event.start});
      covered = std::max(covered, event.end);
    }
  }
}

Measured measure(const Recording& recording, const std::vector<Time>& offsets) {
  return measure_slices(whole_devices(recording), host_gaps_of(recording), offsets);
}

std::vector<MeasuredStep> measure_steps(const Recording& recording, const std::vector<Time>& offsets) {
  std::map<int, std::vector<DeviceSlice>> by_number;
  for (const RecordedDevice& device : recording.devices) {
    for (const DeviceEvent& event : device.events) {
      std::vector<DeviceSlice>& slices = by_number[event.step];
      if (slices.empty() || slices.back().device != &device) slices.push_back({&device});
      slices.back().events.push_back(&event);
    }
  }
  const GapsByDevice gaps = host_gaps_of(recording);
  std::vector<MeasuredStep> steps;
  steps.reserve(recording.steps.size());
  for (const ProfilerStep& step : recording.steps)
    steps.push_back({step, measure_slices(by_number.at(step.number), gaps, offsets)});
  return steps;
}

Bottleneck Diagnosis::bottleneck() const {
  return span == Time{} ? Bottleneck::unknown
                        : static_cast<Bottleneck>(std::ranges::max_element(times) - times.begin());
}

bool Diagnosis::is_clear() const {
  auto sorted = times;
  std::ranges::sort(sorted, std::greater{});
  return (sorted[0] - sorted[1]).times(10) >= span;
}

Diagnosis diagnose(const Recording& recording) {
  const std::vector<DeviceSlice> slices = whole_devices(recording);
  const GapsByDevice gaps = host_gaps_of(recording);
  std::vector<Measured> ranks;
  ranks.reserve(slices.size());
  for (const DeviceSlice& slice : slices) ranks.push_back(measure_slice(slice, gaps));
  const std::size_t awaited = awaited_among(ranks);
  const Measured& measured = ranks[awaited];
  const DeviceSlice& slice = slices[awaited];

  const std::vector<HostCall>& calls = recording.calls[slice.device->file];
  const auto culprits = [&](const std::vector<HostSpan>& spans) {
    return culprits_among(on_launching_threads(spans, *slice.device, calls), gaps.at(slice.device),
                          recording.host_names);
  };
  const Time others = slice.device->other_steps;
  const Time known = measured.host_bound + exposed_comm(measured) + measured.compute + measured.copies + others;
  return {slice.device->rank,
          measured.makespan,
          {measured.host_bound, exposed_comm(measured), measured.compute, measured.copies, others,
           measured.makespan - known},
          culprits(recording.spans[slice.device->file].operators),
          culprits(recording.spans[slice.device->file].annotations)};
}

}  // namespace streamsim
