#pragma once

#include "scenario/document.h"

namespace streamsim {

// On one stream a, b, c, d take 20 ms. On two: a 0-6, b 6-10, c 7-15 after a wait, d 16-18 after another.
inline Scenario fork_and_join(const std::vector<std::string>& settings = {}) {
  return Document::from_text(R"(
name: fork and join
cluster: {device: h100-sxm}
timing: {estimator: ideal, contention: none}
schedule: {policy: roles, sync_overhead: 1 ms}
graph:
  ops:
    - {name: a, op: compute, time: 6 ms}
    - {name: b, op: compute, time: 4 ms, inputs: [a]}
    - {name: c, op: comm, time: 8 ms, inputs: [a]}
    - {name: d, op: compute, time: 2 ms, inputs: [c]}
)",
                             settings)
      .scenario();
}

inline Scenario four_layers(const std::vector<std::string>& settings = {}) {
  return Document::from_text(R"(
cluster: {device: h100-sxm}
model: {extends: qwen3-32b, layers: 4}
workload: {phase: prefill, batch: 4, tokens: 4096}
parallel: {tp: 8}
)",
                             settings)
      .scenario();
}

}  // namespace streamsim
