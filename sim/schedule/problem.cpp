#include "schedule/problem.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/error.h"

namespace streamsim {

Problem::Problem(Job job_to_schedule, const std::optional<StreamCaps>& caps) : job(std::move(job_to_schedule)) {
  std::map<std::string, StreamId> ids;
  const auto stream_named = [&](const std::string& name) {
    const auto [entry, is_new] = ids.try_emplace(name, streams.size());
    if (is_new) streams.push_back(name);
    if (streams.size() > limits::streams)
      throw ScenarioError("schedule.streams", fmt::format("a device can have at most {} streams", limits::streams));
    return entry->second;
  };
  const auto open = [&](std::string_view role, int cap) {
    // Streams that no task can reach would still slow every evaluation.
    const int count = std::min(cap, std::max(1, static_cast<int>(size())));
    const Pool pool{static_cast<StreamId>(streams.size()), static_cast<StreamId>(count)};
    for (int i = 0; i < count; ++i) stream_named(fmt::format("{}{}", role, i));
    return pool;
  };
  const Pool compute = open("compute", caps.value_or(StreamCaps{}).compute);
  const Pool comm = open("comm", caps.value_or(StreamCaps{}).comm);

  std::map<Channel, std::size_t> channels;
  const auto pool_for = [&](Role role, Channel channel) {
    switch (role) {
      case Role::compute:
      case Role::host: return compute;
      case Role::pack: return Pool{stream_named("pack0")};
      case Role::unpack: return Pool{stream_named("unpack0")};
      default:
        return caps ? comm
                    : Pool{stream_named(
                          fmt::format("comm{}", channels.try_emplace(channel, channels.size()).first->second))};
    }
  };
  for (const Operator* op : graph().operators()) {
    has_pins = has_pins || !op->stream.empty();
    needs.push_back({op->stream.empty() ? pool_for(op->about().role, op->channel) : Pool{stream_named(op->stream)}});
    if (op->about().family == Family::fused) needs.back().held = pool_for(Role::comm, op->channel);
  }

  // A view is no kernel, so it stays with its producer and costs no event.
  for (TaskId task = 0; task < size(); ++task) {
    const Operator& op = graph().op(task);
    if (op.about().family == Family::view && op.stream.empty() && !op.time && graph().predecessors(task).size() == 1)
      needs[graph()[task].op].pool = pool(graph().predecessors(task).front());
  }

  durations.resize(size());
  for (TaskId task = 0; task < size(); ++task)
    for (const Participant& participant : job.participants(task))
      durations[task] = std::max(durations[task], job.solo_duration(task, participant));
}

}  // namespace streamsim
