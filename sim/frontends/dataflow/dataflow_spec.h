#pragma once

// The `dataflow` section of a scenario, as typed values. dataflow_rules.h checks it and fills in its defaults.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/sizes.h"
#include "graph/tensor.h"

namespace streamsim {

enum class StageKind : std::uint8_t { partial, reduce, finalize, map, reshard };
constexpr std::array<std::string_view, 5> stage_kind_names{"partial", "reduce", "finalize", "map", "reshard"};
constexpr std::string_view name_of(StageKind kind) { return stage_kind_names.at(static_cast<std::size_t>(kind)); }

enum class ReduceShape : std::uint8_t { flat, tree, chain, automatic };
constexpr std::array<std::string_view, 4> reduce_shape_names{"flat", "tree", "chain", "auto"};
constexpr std::string_view name_of(ReduceShape shape) { return reduce_shape_names.at(static_cast<std::size_t>(shape)); }

enum class LanePlacement : std::uint8_t { round_robin, cluster };
constexpr std::array<std::string_view, 2> lane_placement_names{"round_robin", "cluster"};

enum class Via : std::uint8_t { hbm, cluster };
constexpr std::array<std::string_view, 2> via_names{"hbm", "cluster"};

// Any other split is the items in a piece.
constexpr std::int64_t split_none = 0;
constexpr std::int64_t split_auto = -1;

struct TaskCost {
  Time time;
  Work work;
};

// What is left empty takes its default in `resolved`.
struct Stage {
  StageKind kind = StageKind::map;
  std::string name;
  std::string from;
  std::string range;
  std::optional<std::int64_t> split;
  std::string input;
  std::string output;
  std::optional<TaskCost> per_task;
  std::optional<TaskCost> per_item;
  std::optional<LanePlacement> placement;
  std::optional<ReduceShape> shape;
  std::optional<std::int64_t> shards;
  std::optional<Via> via;
  std::optional<std::vector<std::string>> task_args;

  bool cuts_a_range() const { return kind == StageKind::partial || kind == StageKind::map; }
};

struct TaskAxis {
  std::string name;
  std::int64_t size = 1;
};

struct ValueField {
  Shape shape;
  DType dtype = DType::bf16;
};

using ValueType = std::map<std::string, ValueField>;

// A kernel written as stages of tasks, each of which runs on one lane: an SM.
struct DataflowSpec {
  std::vector<TaskAxis> tasks;
  std::map<std::string, std::vector<std::int64_t>> ranges;  // one length, or one for each index of the first axis
  std::map<std::string, ValueType> types;
  std::vector<Stage> stages;
  std::optional<int> lanes;
  int cluster_size = 8;
  std::optional<Time> handoff;
};

}  // namespace streamsim
