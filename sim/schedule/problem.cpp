#include "schedule/problem.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/error.h"

namespace streamsim {

Problem::Problem(Job job_to_schedule, const std::optional<StreamCaps>& caps)
    : job(std::move(job_to_schedule)), capped(caps.has_value()) {
  std::map<std::string, StreamId> ids;
  const auto stream_named = [&](const std::string& name) {
    const auto [entry, is_new] = ids.try_emplace(name, streams.size());
    if (is_new) streams.push_back(name);
    if (streams.size() > limits::streams)
      throw ScenarioError("schedule.streams", fmt::format("a device can have at most {} streams", limits::streams));
    return entry->second;
  };
  const auto open = [&](std::string_view role, int count) {
    const Pool pool{static_cast<StreamId>(streams.size()), static_cast<StreamId>(count)};
    for (int i = 0; i < count; ++i) stream_named(fmt::format("{}{}", role, i));
    return pool;
  };
  const Pool compute = open("compute", caps.value_or(StreamCaps{}).compute);
  const Pool comm = open("comm", caps.value_or(StreamCaps{}).comm);

  for (const Operator* op : graph().operators()) {
    has_pins = has_pins || !op->stream.empty();
    if (!op->stream.empty())
      pools.push_back({stream_named(op->stream)});
    else if (op->about().role == Role::compute)
      pools.push_back(compute);
    else
      pools.push_back(capped || op->channel == 0 ? comm : Pool{stream_named(fmt::format("comm{}", op->channel))});
  }

  durations.resize(size());
  for (TaskId task = 0; task < size(); ++task)
    for (const Seat& seat : job.seats(task)) durations[task] = std::max(durations[task], job.solo_duration(task, seat));
}

}  // namespace streamsim
