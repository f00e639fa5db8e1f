#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/units.h"

namespace streamsim {

enum class Policy : std::uint8_t { serial, roles, heft, search };
constexpr std::array<std::string_view, 4> policy_names{"serial", "roles", "heft", "search"};
constexpr std::string_view name_of(Policy policy) { return policy_names.at(static_cast<std::size_t>(policy)); }

enum class Rewrite : std::uint8_t { split_batch };
constexpr std::array<std::string_view, 1> rewrite_names{"split_batch"};
inline constexpr std::array all_rewrites{Rewrite::split_batch};
constexpr std::string_view name_of(Rewrite rewrite) { return rewrite_names.at(static_cast<std::size_t>(rewrite)); }

// One way to rewrite a graph.
struct Rewrites {
  int split_batch = 1;

  bool operator==(const Rewrites&) const = default;
  bool applies(Rewrite /*rewrite*/) const { return split_batch > 1; }
};

struct StreamCaps {
  int compute = 1;
  int comm = 1;
};

struct ScheduleSpec {
  Policy policy = Policy::search;
  std::optional<StreamCaps> streams;
  std::optional<Time> sync_overhead;
  std::optional<std::vector<Rewrite>> overlap;
};

}  // namespace streamsim
