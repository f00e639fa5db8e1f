#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "graph/sizes.h"
#include "spec/model.h"
#include "spec/software.h"

namespace streamsim {

enum class Phase : std::uint8_t { prefill, decode, train };
enum class Recompute : std::uint8_t { none, selective, full };
enum class Scope : std::uint8_t { model, layer };

// Speculative decoding: each step drafts `depth` tokens, and checks those of the step before.
struct DraftSpec {
  int depth = 0;
  double acceptance = 0;  // of each token, given those before it
  int layers = 1;         // of the draft head, each like the model's last; 0 where drafts cost nothing
};

struct WorkloadSpec {
  Phase phase = Phase::prefill;
  std::int64_t batch = 1;  // sequences in the whole cluster
  std::int64_t tokens = 1;
  std::int64_t context = 0;
  Scope scope = Scope::model;
  std::optional<int> layer;
  Routing routing{Routing::uniform};
  std::optional<std::int64_t> micro_batch;  // sequences that go through a pipeline together
  DraftSpec draft;
  Recompute recompute = Recompute::none;
  std::optional<double> token_budget;  // of a whole training run
};

enum class CpExchange : std::uint8_t { ring, all_to_all };
enum class Pipeline : std::uint8_t { one_f_one_b, gpipe, zero_bubble, dualpipe };
enum class Sharding : std::uint8_t { none, zero1, zero2, fsdp };

// Ranks are numbered with tp innermost, then cp, dp and pp. The others regroup neighbouring ranks of a stage.
struct ParallelSpec {
  int tp = 1;
  int cp = 1;
  int dp = 1;
  int pp = 1;
  int ep = 1;
  int moe_tp = 1;
  int mlp_tp = 1;
  int lm_head_tp = 1;
  bool sequence_parallel = false;
  CpExchange cp_exchange = CpExchange::ring;
  std::vector<int> stage_layers;  // for each chunk; empty for an even split
  int vpp = 1;                    // chunks in a stage
  Pipeline pipeline = Pipeline::one_f_one_b;
  Sharding sharding = Sharding::none;
  std::optional<int> shard_group;  // replicas; all of dp by default

  int stage_ranks() const { return tp * cp * dp; }
  int devices() const { return stage_ranks() * pp; }
};

// One step of a model on a cluster.
struct ModelStep {
  ModelSpec model;
  WorkloadSpec workload;
  ParallelSpec parallel;
  Precision precision;
  Software software;
};

}  // namespace streamsim
