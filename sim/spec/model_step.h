#pragma once

#include <cstdint>
#include <optional>

#include "core/dtype.h"
#include "spec/model.h"

namespace streamsim {

enum class Phase : std::uint8_t { prefill, decode };
enum class Scope : std::uint8_t { model, layer };

struct WorkloadSpec {
  Phase phase = Phase::prefill;
  std::int64_t batch = 1;  // sequences in the whole cluster
  std::int64_t tokens = 1;
  std::int64_t context = 0;
  Scope scope = Scope::model;
  std::optional<int> layer;
};

// Ranks are numbered with tp innermost.
struct ParallelSpec {
  int tp = 1;
  int dp = 1;
};

// One step of a model on a cluster.
struct ModelStep {
  ModelSpec model;
  WorkloadSpec workload;
  ParallelSpec parallel;
  DType precision = DType::bf16;
};

}  // namespace streamsim
