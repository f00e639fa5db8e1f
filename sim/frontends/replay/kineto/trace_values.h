#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "frontends/replay/kineto/recording.h"
#include "frontends/replay/kineto/trace_events.h"

// What the text in a profiler's events means.
namespace streamsim {

std::optional<std::int64_t> whole_number(std::string_view text);

// From microseconds, digit by digit: a double cannot hold a time since the epoch to the nanosecond.
std::optional<std::int64_t> nanoseconds_in(std::string_view text);

std::optional<OpKind> device_work(const TraceEvent& event);  // compute, comm or copy
std::optional<HostCall::Kind> host_call(const TraceEvent& event);
std::string short_name(std::string name);
RecordedCollective recorded_collective(const TraceEvent& event);

}  // namespace streamsim
