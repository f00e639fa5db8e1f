#include "frontends/dataflow/dataflow_tasks.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "frontends/dataflow/dataflow_rules.h"

namespace streamsim {
namespace {

using Ids = std::vector<std::uint32_t>;

std::int64_t pieces_in(std::int64_t length, std::int64_t split) {
  return ceil_div(length, split == split_none ? std::max<std::int64_t>(length, 1) : split);
}

// Gives each task a lane, round robin over the whole device or within its point's cluster.
class LaneAssigner {
 public:
  explicit LaneAssigner(const DataflowSpec& program) : lanes_(*program.lanes), cluster_of_(point_count(program), -1) {
    const int size = std::min(program.cluster_size, lanes_);
    for (int first = 0; first < lanes_; first += size) clusters_.push_back({first, std::min(size, lanes_ - first)});
  }

  int assign(LanePlacement placement, std::int64_t point, std::int64_t items) {
    if (placement == LanePlacement::round_robin) return assigned_++ % lanes_;
    int& index = cluster_of_[point];
    if (index < 0) index = static_cast<int>(std::ranges::min_element(clusters_, {}, &Group::load) - clusters_.begin());
    Group& cluster = clusters_[index];
    cluster.load += static_cast<double>(items) / cluster.size;
    return cluster.first + cluster.assigned++ % cluster.size;
  }

 private:
  struct Group {
    int first;
    int size;
    int assigned = 0;
    double load = 0;  // items for each lane
  };

  int lanes_;
  int assigned_ = 0;
  std::vector<Group> clusters_;
  std::vector<int> cluster_of_;  // by point
};

class Expansion {
 public:
  explicit Expansion(const DataflowSpec& program)
      : program_(program), assigner_(program), points_(point_count(program)) {}

  std::vector<LaneTask> run() && {
    for (; stage_ < program_.stages.size(); ++stage_) {
      values_.emplace_back(stage().kind == StageKind::reshard ? 0 : points_);
      for (point_ = 0; point_ < std::ssize(values_.back()); ++point_)
        values_.back()[point_] = stage().cuts_a_range()              ? cut()
                                 : stage().kind == StageKind::reduce ? reduce()
                                                                     : finalize();
    }
    return std::move(tasks_);
  }

 private:
  const Stage& stage() const { return program_.stages[stage_]; }

  std::int64_t length_of(const Stage& cutter) const {
    if (cutter.range.empty()) return 1;
    const std::vector<std::int64_t>& lengths = program_.ranges.at(cutter.range);
    return lengths[point_ / (points_ / std::ssize(lengths))];
  }

  // The stage whose tasks this one reads, through a reshard if there is one.
  const Stage* producer() const {
    const Stage* source = source_of(program_, stage());
    return source != nullptr && source->kind == StageKind::reshard ? source_of(program_, *source) : source;
  }

  const Ids& values_of(const Stage& other) const { return values_[&other - program_.stages.data()][point_]; }

  // The pieces that cover the same fraction of their range as the items from `first` to `end`, in whole sets of shards.
  Ids inputs_for(std::int64_t first, std::int64_t end) const {
    const Stage* source = producer();
    if (!source || values_of(*source).empty()) return {};
    const Ids& pieces = values_of(*source);
    const std::int64_t theirs = length_of(*source);
    const std::int64_t ours = length_of(stage());
    const std::int64_t split = *source->split == split_none ? theirs : *source->split;
    const std::int64_t shards = std::min(source_of(program_, stage())->shards.value_or(1), std::ssize(pieces));
    const std::int64_t low = first * theirs / ours / split / shards * shards;
    const std::int64_t high = ceil_div(ceil_div(ceil_div(end * theirs, ours), split), shards) * shards;
    return {pieces.begin() + low, pieces.begin() + std::min(high, std::ssize(pieces))};
  }

  Ids cut() {
    const std::int64_t length = length_of(stage());
    const std::int64_t split = *stage().split == split_none ? length : std::min(length, *stage().split);
    Ids pieces;
    for (std::int64_t first = 0; first < length; first += split) {
      const std::int64_t items = std::min(split, length - first);
      pieces.push_back(add(fmt::format(".{}", pieces.size()), items,
                           assigner_.assign(*stage().placement, point_, items), inputs_for(first, first + items)));
    }
    return pieces;
  }

  Ids reduce() {
    Ids values = values_of(*producer());
    if (values.size() < 2) return values;
    if (stage().shape == ReduceShape::flat) return {gather("", values)};
    int merges = 0;
    const auto merge = [&](std::uint32_t a, std::uint32_t b) { return gather(fmt::format(".{}", merges++), {a, b}); };
    if (stage().shape == ReduceShape::chain)
      for (std::size_t next = 1; next < values.size(); ++next) values[0] = merge(values[0], values[next]);
    else
      for (std::size_t stride = 1; stride < values.size(); stride *= 2)
        for (std::size_t left = 0; left + stride < values.size(); left += 2 * stride)
          values[left] = merge(values[left], values[left + stride]);
    return {values[0]};
  }

  Ids finalize() {
    const Ids& values = values_of(*producer());
    return values.empty() ? Ids{} : Ids{gather("", values)};
  }

  // It runs where its first input is, which spares that one a handoff.
  std::uint32_t gather(const std::string& suffix, const Ids& inputs) {
    return add(suffix, std::ssize(inputs), tasks_[inputs.front()].lane, inputs);
  }

  std::uint32_t add(const std::string& suffix, std::int64_t items, int lane, Ids inputs) {
    inputs_ += std::ssize(inputs);
    if (std::ssize(tasks_) == limits::lane_tasks || inputs_ > limits::lane_inputs)
      throw ScenarioError(
          fmt::format("dataflow.stages.{}.split", stage_),
          fmt::format("the stage '{}' takes the program past the limit of {} tasks with {} inputs; use larger pieces",
                      stage().name, with_commas(limits::lane_tasks), with_commas(limits::lane_inputs)));
    tasks_.push_back(
        {stage_, fmt::format("{}[{}]{}", stage().name, coordinates(), suffix), items, lane, std::move(inputs)});
    return tasks_.size() - 1;
  }

  std::string coordinates() const {
    Words indices;
    std::int64_t stride = points_;
    for (const TaskAxis& axis : program_.tasks) {
      stride /= axis.size;
      indices.push_back(std::to_string(point_ / stride % axis.size));
    }
    return join(indices, ",");
  }

  const DataflowSpec& program_;
  LaneAssigner assigner_;
  std::int64_t points_;
  std::size_t stage_ = 0;
  std::int64_t point_ = 0;
  std::int64_t inputs_ = 0;
  std::vector<std::vector<Ids>> values_;  // by stage and point: the tasks that hold its results
  std::vector<LaneTask> tasks_;
};

}  // namespace

std::vector<LaneTask> expand(const DataflowSpec& program) { return Expansion(program).run(); }

std::int64_t piece_count(const DataflowSpec& program, const Stage& stage, std::int64_t split) {
  const std::vector<std::int64_t>& lengths = program.ranges.at(stage.range);
  std::int64_t pieces = 0;
  for (const std::int64_t length : lengths) pieces += pieces_in(length, split);
  return pieces * (point_count(program) / std::ssize(lengths));
}

}  // namespace streamsim
