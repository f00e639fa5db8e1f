#pragma once

// The `schedule` section of a scenario: the policy, the streams, and the rewrites that may be applied.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/units.h"
#include "graph/program.h"
#include "graph/sizes.h"

namespace streamsim {

// `program` and `recorded` choose nothing: they name a schedule that the user wrote out, and that of a trace.
enum class Policy : std::uint8_t { serial, roles, wavefront, asap, heft, search, program, recorded };
constexpr std::array<std::string_view, 6> policy_names{"serial", "roles", "wavefront", "asap", "heft", "search"};
constexpr std::string_view name_of(Policy policy) {
  if (policy == Policy::recorded) return "recorded";
  return policy == Policy::program ? "program" : policy_names.at(static_cast<std::size_t>(policy));
}

enum class Effort : std::uint8_t { quick, normal, thorough };
constexpr std::array<std::string_view, 3> effort_names{"quick", "normal", "thorough"};

// clang-format off
enum class Rewrite : std::uint8_t {
  split_batch, chunks, fused_collectives, gradient_buckets, weight_gradients, prefetch, fused_norms, paired_passes, backend,
};
constexpr std::array<std::string_view, 9> rewrite_names{
  "split_batch", "chunks", "fused_collectives", "gradient_buckets", "weight_gradients", "prefetch", "fused_norms",
  "paired_passes", "backend"};
// clang-format on
inline constexpr auto all_rewrites = [] {
  std::array<Rewrite, rewrite_names.size()> all{};
  for (std::size_t index = 0; index < all.size(); ++index) all.at(index) = static_cast<Rewrite>(index);
  return all;
}();
constexpr std::string_view name_of(Rewrite rewrite) { return rewrite_names.at(static_cast<std::size_t>(rewrite)); }

// One way to rewrite a graph.
struct Rewrites {
  int split_batch = 1;
  int chunks = 1;
  bool fused_collectives = false;
  int comm_sms = 0;        // that a collective may hold; 0 for the device's own number
  Bytes gradient_buckets;  // the least in a bucket; 0 reduces the gradients after the backward pass
  bool weight_gradients = false;
  bool prefetch = false;
  bool fused_norms = false;
  bool paired_passes = false;
  std::optional<Backend> backend;  // of the collectives of tensor parallelism
  bool across_layers = false;      // a split batch in one layer starts beside the last collective of the layer before

  bool operator==(const Rewrites&) const = default;
  bool need_training() const { return gradient_buckets > Bytes{} || weight_gradients || prefetch || paired_passes; }

  bool applies(Rewrite rewrite) const {
    const std::array applied{split_batch > 1,    chunks > 1, fused_collectives, gradient_buckets > Bytes{},
                             weight_gradients,   prefetch,   fused_norms,       paired_passes,
                             backend.has_value()};
    return applied.at(static_cast<std::size_t>(rewrite));
  }
};

struct StreamCaps {
  int compute = 1;
  int comm = 1;
};

struct StepSpec {
  Step::Kind kind = Step::barrier;
  std::string target;  // an operator or an event
  std::string stream;
  Ranks ranks;      // empty for all
  std::string key;  // where it is written
};

struct ScheduleSpec {
  Policy policy = Policy::search;
  std::optional<StreamCaps> streams;
  std::optional<Time> sync_overhead;
  std::optional<std::vector<Rewrite>> overlap;
  std::optional<Rewrites> rewrites;  // applied as they are, in place of a choice among `overlap`
  bool pack_collectives = false;
  Effort effort = Effort::normal;
  std::uint64_t seed = 0;
  std::optional<Bytes> memory_cap;
  std::vector<StepSpec> program;
};

}  // namespace streamsim
