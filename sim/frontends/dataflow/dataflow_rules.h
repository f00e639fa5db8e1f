#pragma once

#include "frontends/dataflow/dataflow_spec.h"

namespace streamsim {

namespace limits {
constexpr int stages = 64;
constexpr int lanes = 1000;
constexpr std::int64_t lane_tasks = 100'000;
constexpr std::int64_t lane_inputs = 1'000'000;  // of all the tasks together
}  // namespace limits

// The program with its defaults written out, but for the lanes, which depend on the device. Throws ScenarioError, with
// a key under `dataflow`, for one that breaks a rule.
DataflowSpec resolved(DataflowSpec program);

// These are for a resolved program.
Bytes value_bytes(const DataflowSpec& program, const std::string& type);  // none for no type
std::int64_t point_count(const DataflowSpec& program);
const Stage* source_of(const DataflowSpec& program, const Stage& stage);  // null for the first

}  // namespace streamsim
