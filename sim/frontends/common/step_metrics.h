#pragma once

// The metrics that every step has, in the order of the JSON report.

#include <string>
#include <vector>

#include "frontends/summary.h"

namespace streamsim {

Metrics step_metrics(const Result& result, Detail detail);

std::vector<Metric> memory_metrics(const MemoryUse& memory);

// Under the keys of `schedule.rewrites`, for those that apply.
std::vector<Metric> rewrite_metrics(const Rewrites& rewrites);

// The pairs of operators that fusion left apart, each once, and why.
struct LeftApart {
  std::string first;
  std::string second;
  std::string reason;
};
std::vector<LeftApart> left_apart(const Result& result, Detail detail);

}  // namespace streamsim
