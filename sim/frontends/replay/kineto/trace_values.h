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

enum class Category : std::uint8_t { other, kernel, copy, call, sync, host_operator, annotation, foreign_call };
Category category_of(const TraceEvent& event);

// Such as "a TPU", where the event shows a device whose work is not recorded as a GPU's is; else empty.
std::string_view foreign_device(const TraceEvent& event);

HostCall::Kind kind_of_call(const std::string& name);
std::optional<int> profiler_step(std::string_view name);  // the N of "ProfilerStep#N"
std::string short_name(std::string name);
RecordedCollective recorded_collective(const TraceEvent& event);

}  // namespace streamsim
