#pragma once

// All that a scenario says of a model and what it does: the input of the builders, of serving and of the planner.

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "frontends/model/spec/model.h"
#include "frontends/model/spec/parallel.h"
#include "frontends/model/spec/serving.h"
#include "frontends/model/spec/software.h"
#include "graph/sizes.h"

namespace streamsim {

enum class Phase : std::uint8_t { prefill, decode, train, serve };
inline constexpr std::array<std::string_view, 4> phase_names{"prefill", "decode", "train", "serve"};
// A scenario names the first three, or lists the parts.
enum class Recompute : std::uint8_t { none, selective, full, parts };
inline constexpr std::array<std::string_view, 3> recompute_names{"none", "selective", "full"};

// What the backward pass can run again of a layer, in place of keeping it.
enum class LayerPart : std::uint8_t { attention, norms, activations, latent_up, mlp, experts, shared_experts };
inline constexpr std::array<std::string_view, 7> layer_part_names{"attention", "norms",   "activations",   "latent_up",
                                                                  "mlp",       "experts", "shared_experts"};

enum class Scope : std::uint8_t { model, layer };
inline constexpr std::array<std::string_view, 2> scope_names{"model", "layer"};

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
  std::vector<LayerPart> recomputed_parts;  // with Recompute::parts
  std::optional<double> token_budget;       // of a whole training run

  // A server's prefill may hold decodes too, and its dp ranks may have less to do than this, the fullest.
  Sequences decodes{.count = 0};  // of each dp rank
  double filled = 1;              // the mean rank's tokens over the fullest's

  bool recomputes(LayerPart part) const {
    if (recompute == Recompute::selective) return part == LayerPart::attention;
    return recompute == Recompute::parts && std::ranges::count(recomputed_parts, part) > 0;
  }
};

// One step of a model on a cluster.
struct ModelStep {
  ModelSpec model;
  WorkloadSpec workload;
  ParallelSpec parallel;
  Precision precision;
  Software software;
  std::optional<ServingSpec> serving;  // with Phase::serve
};

}  // namespace streamsim
