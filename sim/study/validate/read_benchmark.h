#pragma once

// Reads the result files of `vllm bench serve` and of SGLang's `bench_serving`, which share most of their keys.
#include <memory>
#include <vector>

#include "config/syntax/node.h"
#include "study/validate/read_runs.h"

namespace streamsim {

// A copy of `run` for each result in the file, with its load and its measurements. Both tools can append to a file;
// the ids of several results end in #1, #2 and so on.
std::vector<MeasuredRun> read_benchmark(const std::shared_ptr<const Source>& source, const MeasuredRun& run);

// A number that an error can be a share of.
double as_measurement(const Node& node);

}  // namespace streamsim
