#pragma once

// What a trace says by itself, with nothing simulated: where its time went, step by step, and why the GPU waited.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "frontends/replay/kineto/recording.h"

namespace streamsim {

// All but the makespan are of one rank, and are times in which any such event runs.
struct Measured {
  Time makespan;
  Time compute;  // of kernels, without copies and memsets
  Time comm;
  Time overlapped;
  Time copies;      // with no kernel beside them
  Time host_bound;  // nothing runs, and the host has yet to launch what runs next
};

struct MeasuredStep {
  ProfilerStep step;
  Measured measured;
};

// What follows needs this to have run on the whole trace, before a step is picked.
void find_host_gaps(Recording& recording);

// `offsets` align the clocks of the files. The rank is the one that ends last.
Measured measure(const Recording& recording, const std::vector<Time>& offsets);
std::vector<MeasuredStep> measure_steps(const Recording& recording, const std::vector<Time>& offsets);

enum class Bottleneck : std::uint8_t { host, communication, compute, copies, other_steps, unknown };
inline constexpr auto bottleneck_names =
    std::to_array<std::string_view>({"host", "communication", "compute", "copies", "other_steps", "unknown"});

// An operator or annotation, and the time for which it was the innermost one while the GPU waited for the host.
struct HostCulprit {
  std::string name;
  Time time;
};

struct HostCulprits {
  std::vector<HostCulprit> longest;  // a few, in order
  Time total;                        // of all
};

// Of the rank with the least exposed communication, as the others spend theirs waiting for it.
struct Diagnosis {
  Rank rank = 0;
  Time span;
  std::array<Time, bottleneck_names.size()> times;  // by Bottleneck; they add up to the span
  HostCulprits operators;
  HostCulprits annotations;

  Time time_of(Bottleneck cause) const { return times.at(static_cast<std::size_t>(cause)); }
  Bottleneck bottleneck() const;
  bool is_clear() const;  // whether that leads the next cause by a tenth of the span
};

Diagnosis diagnose(const Recording& recording);

}  // namespace streamsim
