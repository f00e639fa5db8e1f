#include "frontends/replay/replay_waits.h"

#include <algorithm>

namespace streamsim {
namespace {

constexpr int no_event = StreamHistory::none;
constexpr Time clock_skew = microseconds(5);  // by which a call may seem to return before what it waited for ends

}  // namespace

DeviceWaits::DeviceWaits(const RecordedDevice& device, const std::vector<HostCall>& calls, ReplayFacts& facts)
    : device_(device), events_(device.events), calls_(calls), facts_(facts), follows_wait_call_(events_.size()) {
  for (int index = 0; const DeviceEvent& event : events_) {
    const HostCall* call = launches_.emplace_back(with_correlation(calls, event.correlation));
    streams_[event.stream].add(index++, event, call ? call->start : StreamHistory::earliest);
  }
  mark_events_after_wait_calls();
}

std::optional<Time> DeviceWaits::launch_time(int index) const {
  const HostCall* call = launches_[index];
  if (!call) return {};
  return launched_at(*call, events_[index]);
}

const SyncEvent* DeviceWaits::sync_of(const HostCall& call) const {
  return with_correlation(device_.syncs, call.correlation);
}

// The host's record of a wait names no stream, so it is taken to be for that of the next launch.
void DeviceWaits::mark_events_after_wait_calls() {
  for (const HostCall& call : calls_) {
    if (call.kind != HostCall::stream_wait || sync_of(call)) continue;
    int next = no_event;
    for (const auto& [stream, history] : streams_) {
      const int first = history.first_after(call.correlation);
      if (first != no_event && (next == no_event || events_[first].correlation < events_[next].correlation))
        next = first;
    }
    if (next != no_event) follows_wait_call_[next] = true;
  }
}

// An event stands for its stream's last work, and for what the stream has waited for since.
std::vector<int> DeviceWaits::behind_event(const SyncEvent& sync) const {
  std::vector<int> sources;
  if (sync.event_record == no_correlation) return sources;
  const auto stream = streams_.find(sync.event_stream);
  const int last = stream == streams_.end() ? no_event : stream->second.last_before(sync.event_record);
  if (last != no_event) sources.push_back(last);
  const auto waits = awaited_.find(sync.event_stream);
  if (waits == awaited_.end()) return sources;
  for (auto wait = waits->second.upper_bound(last == no_event ? no_correlation : events_[last].correlation);
       wait != waits->second.end() && wait->first < sync.event_record; ++wait) {
    const auto same_stream =
        std::ranges::find(sources, events_[wait->second].stream, [&](int source) { return events_[source].stream; });
    if (same_stream == sources.end())
      sources.push_back(wait->second);
    else
      *same_stream = std::max(*same_stream, wait->second);
  }
  return sources;
}

std::vector<std::pair<int, int>> DeviceWaits::recorded() {
  std::vector<std::pair<int, int>> edges;
  for (const SyncEvent& sync : device_.syncs) {
    if (!sync.is_stream_wait) continue;
    const auto stream = streams_.find(sync.stream);
    const int waiter = stream == streams_.end() ? no_event : stream->second.first_after(sync.correlation);
    for (const int source : behind_event(sync)) {
      awaited_[sync.stream].emplace(sync.correlation, source);
      if (source < waiter && events_[source].stream != sync.stream &&
          events_[source].end <= events_[waiter].start + clock_skew)
        edges.emplace_back(source, waiter);
    }
  }
  facts_.stream_waits.recorded += std::ssize(edges);
  return edges;
}

std::vector<int> DeviceWaits::last_done_on_each_stream(Time launched, Time ended) const {
  std::vector<int> found;
  for (const auto& [stream, history] : streams_)
    if (const int last = history.last_done(launched, ended); last != no_event) found.push_back(last);
  return found;
}

std::vector<int> DeviceWaits::inferred(int index, Time pause) const {
  const bool is_late = pause > longest_handover;
  const DeviceEvent& event = events_[index];
  const bool is_comm_of_unknown_input = event.kind == OpKind::comm && device_.syncs.empty();
  if (pause <= Time{} && !is_comm_of_unknown_input && !follows_wait_call_[index]) return {};
  std::vector<int> done =
      last_done_on_each_stream(launches_[index] ? launches_[index]->start : event.start, event.start);
  std::erase_if(done, [&](int other) { return other >= index || events_[other].stream == event.stream; });
  if (follows_wait_call_[index] || done.empty()) return done;

  std::vector<int> sources;
  const auto end_of = [&](int other) { return events_[other].end; };
  const int latest = std::ranges::max(done, {}, end_of);
  // Among many kernels, some end within a short pause by chance. Comm kernels are too few for that.
  const Time reach = is_late ? std::max(longest_wait_latency, pause.scaled(0.1)) : pause.scaled(0.5);
  if ((is_late || (events_[latest].kind == OpKind::comm && pause > Time{})) && event.start - end_of(latest) <= reach)
    sources.push_back(latest);
  std::erase_if(done, [&](int other) { return events_[other].kind == OpKind::comm; });
  if (is_comm_of_unknown_input && !done.empty())
    sources.push_back(std::ranges::max(
        done, {}, [&](int other) { return std::pair(events_[other].correlation, events_[other].end); }));
  return sources;
}

HostWait DeviceWaits::host_wait(const HostCall& call) {
  HostWait wait{call.start, call.end, last_done_on_each_stream(call.start, call.end + clock_skew)};
  const SyncEvent* sync = sync_of(call);
  const bool is_recorded = call.kind == HostCall::device_sync || sync != nullptr;
  if (call.kind == HostCall::local_sync && sync != nullptr && sync->stream == unnamed) {
    wait.awaited = behind_event(*sync);
    std::erase_if(wait.awaited, [&](int index) { return events_[index].end > call.end + clock_skew; });
  } else if (call.kind == HostCall::local_sync && sync != nullptr) {
    std::erase_if(wait.awaited, [&](int index) { return events_[index].stream != sync->stream; });
  } else if (!is_recorded && !wait.awaited.empty()) {
    wait.awaited = {std::ranges::max(wait.awaited, {}, [&](int index) { return events_[index].end; })};
  }
  (is_recorded ? facts_.host_waits.recorded : facts_.host_waits.inferred) += wait.awaited.empty() ? 0 : 1;
  return wait;
}

std::vector<HostWait> DeviceWaits::of_the_host() {
  std::vector<HostWait> waits;
  for (const HostCall& call : calls_)
    if (call.kind == HostCall::local_sync || call.kind == HostCall::device_sync) waits.push_back(host_wait(call));
  // A copy to pageable memory holds its caller, whatever the call is named.
  for (int index = 0; index < std::ssize(events_); ++index) {
    const HostCall* call = launches_[index];
    if (call == nullptr || call->kind != HostCall::copy || !events_[index].ends_on_host) continue;
    if (events_[index].end > call->end) continue;
    waits.push_back({call->start, call->end, {index}});
    ++facts_.host_waits.inferred;
  }
  std::erase_if(waits, [](const HostWait& wait) { return wait.awaited.empty(); });
  return waits;
}

}  // namespace streamsim
