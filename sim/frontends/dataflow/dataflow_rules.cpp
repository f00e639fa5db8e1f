#include "frontends/dataflow/dataflow_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"

namespace streamsim {
namespace {

using enum StageKind;

[[noreturn]] void refuse(const std::string& key, const std::string& cause) {
  throw ScenarioError("dataflow." + key, cause);
}

Words keys_of(const auto& map) {
  Words keys;
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

void check_domain(const DataflowSpec& program) {
  if (program.tasks.empty() || std::ssize(program.tasks) > limits::axes)
    refuse("tasks", fmt::format("'tasks' needs at least one axis and at most {}, as in {{request: 4}}", limits::axes));
  std::set<std::string> names;
  double points = 1;
  for (const TaskAxis& axis : program.tasks) {
    if (axis.size < 1) refuse("tasks." + axis.name, fmt::format("the axis '{}' needs a size of 1 or more", axis.name));
    if (!names.insert(axis.name).second) refuse("tasks", fmt::format("the axis '{}' is written twice", axis.name));
    points *= static_cast<double>(axis.size);
  }
  if (points > limits::lane_tasks)
    refuse("tasks", fmt::format("these axes pass the limit of {} tasks", with_commas(limits::lane_tasks)));
  if (const int lanes = program.lanes.value_or(1); lanes < 1 || lanes > limits::lanes)
    refuse("lanes", fmt::format("'lanes' must be from 1 to {}", limits::lanes));
  if (program.cluster_size < 1) refuse("cluster_size", "'cluster_size' must be 1 or more");
  if (program.handoff.value_or(Time{}) < Time{}) refuse("handoff", "'handoff' cannot be negative");
}

void resolve_range(const std::string& name, std::vector<std::int64_t>& lengths, const TaskAxis& first) {
  const std::string key = "ranges." + name;
  if (lengths.size() != 1 && std::ssize(lengths) != first.size)
    refuse(key, fmt::format("the range '{}' has {}; give one, or one for each of the {} indices of the axis '{}'", name,
                            counted(std::ssize(lengths), "length"), first.size, first.name));
  const auto [least, most] = std::ranges::minmax(lengths);
  if (least < 0 || most > limits::size)
    refuse(key, fmt::format("the lengths of the range '{}' must be from 0 to {}", name, with_commas(limits::size)));
  if (most == 0) refuse(key, fmt::format("the range '{}' has no items", name));
  if (least == most) lengths.resize(1);
}

void check_type(const std::string& name, const ValueType& type) {
  constexpr double most_elements = 1e12;
  if (type.empty()) refuse("types." + name, fmt::format("the type '{}' needs at least one field", name));
  for (const auto& [field_name, field] : type) {
    const std::string key = fmt::format("types.{}.{}.shape", name, field_name);
    if (field.shape.empty() || std::ssize(field.shape) > limits::axes || std::ranges::min(field.shape) < 1)
      refuse(key, fmt::format("the 'shape' of '{}' must be a list of 1 to {} sizes", field_name, limits::axes));
    double elements = 1;
    for (const std::int64_t size : field.shape) elements *= static_cast<double>(size);
    if (elements > most_elements) refuse(key, fmt::format("'{}' has too many elements for a task's value", field_name));
  }
}

void check_order(const std::vector<Stage>& stages) {
  if (stages.empty() || std::ssize(stages) > limits::stages)
    refuse("stages", fmt::format("'stages' must be a list of 1 to {} stages", limits::stages));
  const auto has = [&](StageKind kind) { return std::ranges::count(stages, kind, &Stage::kind) > 0; };
  const bool reduces = has(partial) || has(reduce);
  constexpr std::array reduction{partial, reduce, finalize};
  constexpr std::string_view rule = "a reduction is partial, reduce, finalize, each once and in that order";
  for (std::size_t index = 0; index < stages.size(); ++index) {
    const std::string key = fmt::format("stages.{}.kind", index);
    const StageKind kind = stages[index].kind;
    if (index > 0 && stages[index - 1].kind == finalize)
      refuse(key, fmt::format("a finalize ends the program, so no {} can follow it", name_of(kind)));
    if (reduces && kind != reduction.at(index))
      refuse(key,
             fmt::format("this {} stands where a {} is needed: {}", name_of(kind), name_of(reduction.at(index)), rule));
    if (!reduces && index == 0 && kind != map)
      refuse(key, fmt::format("a program starts with a partial or a map, not a {}", name_of(kind)));
  }
  if (reduces && stages.size() < reduction.size())
    refuse(fmt::format("stages.{}", stages.size() - 1),
           fmt::format("a {} must follow this stage: {}", name_of(reduction.at(stages.size())), rule));
}

void name_stages(std::vector<Stage>& stages) {
  std::set<std::string> names;
  std::map<StageKind, int> seen;
  for (std::size_t index = 0; index < stages.size(); ++index) {
    Stage& stage = stages[index];
    const int number = seen[stage.kind]++;
    const bool repeats = std::ranges::count(stages, stage.kind, &Stage::kind) > 1;
    if (stage.name.empty()) stage.name = std::string(name_of(stage.kind)) + (repeats ? std::to_string(number) : "");
    if (!names.insert(stage.name).second)
      refuse(fmt::format("stages.{}.name", index), fmt::format("two stages are named '{}'", stage.name));
  }
}

// Checks one stage against those before it, and fills in its defaults.
class StageResolver {
 public:
  StageResolver(DataflowSpec& program, std::size_t index)
      : program_(program), index_(index), stage_(program.stages[index]) {}

  void run() {
    check_keys();
    find_source();
    match_types();
    if (stage_.kind == reshard) return check_shards();
    if (stage_.cuts_a_range()) resolve_cut();
    if (stage_.kind == reduce) stage_.shape = stage_.shape.value_or(ReduceShape::automatic);
    resolve_costs();
  }

 private:
  [[noreturn]] void fail(std::string_view key, const std::string& cause) const {
    refuse(fmt::format("stages.{}.{}", index_, key),
           fmt::format("the {} stage '{}' {}", name_of(stage_.kind), stage_.name, cause));
  }

  void check_keys() const {
    const auto allow = [&](std::string_view key, bool is_written, bool applies, std::string_view owners) {
      if (is_written && !applies) fail(key, fmt::format("takes no '{}', which is for {}", key, owners));
    };
    const bool works = stage_.kind != reshard;
    allow("range", !stage_.range.empty(), stage_.cuts_a_range(), "a partial or a map");
    allow("split", stage_.split.has_value(), stage_.cuts_a_range(), "a partial or a map");
    allow("placement", stage_.placement.has_value(), stage_.cuts_a_range(), "a partial or a map");
    allow("shape", stage_.shape.has_value(), stage_.kind == reduce, "a reduce");
    allow("shards", stage_.shards.has_value(), !works, "a reshard");
    allow("via", stage_.via.has_value(), !works, "a reshard");
    allow("per_task", stage_.per_task.has_value(), works, "a stage with work of its own");
    allow("per_item", stage_.per_item.has_value(), works, "a stage with work of its own");
    if (stage_.task_args && stage_.task_args->size() != program_.tasks.size())
      fail("task_args", fmt::format("has {} in 'task_args', and needs {}: one for each axis of 'tasks'",
                                    counted(std::ssize(*stage_.task_args), "name"), program_.tasks.size()));
  }

  void find_source() {
    Words earlier;
    for (std::size_t other = 0; other < index_; ++other) earlier.push_back(program_.stages[other].name);
    if (stage_.from.empty() && index_ > 0) stage_.from = earlier.back();
    if (stage_.from.empty()) return;
    if (std::ranges::count(earlier, stage_.from) == 0)
      fail("from", fmt::format("follows '{}', which is no earlier stage{}", stage_.from,
                               earlier.empty() ? "" : suggestion(stage_.from, earlier)));
    source_ = source_of(program_, stage_);
    if (stage_.kind == reshard && source_->kind != map)
      fail("from", fmt::format("must follow a map, and '{}' is a {}", source_->name, name_of(source_->kind)));
    if (stage_.kind == finalize && source_->kind == partial) fail("from", "must follow the reduce, not the partial");
  }

  void check_declared(std::string_view key, const std::string& type) const {
    if (!type.empty() && !program_.types.contains(type))
      fail(key, fmt::format("names the type '{}', which is not in 'types'{}", type,
                            suggestion(type, keys_of(program_.types))));
  }

  void match_types() {
    check_declared("input", stage_.input);
    check_declared("output", stage_.output);
    if (source_) {
      const bool names_shard = source_->kind == reshard && stage_.input == source_->input;
      if (!stage_.input.empty() && stage_.input != source_->output && !names_shard)
        fail("input", fmt::format("takes '{}', but '{}' gives '{}'", stage_.input, source_->name, source_->output));
      stage_.input = source_->output;
    }
    if (stage_.kind == reduce && !stage_.output.empty() && stage_.output != stage_.input)
      fail("output", fmt::format("merges values of '{}', so it cannot give '{}'", stage_.input, stage_.output));
    if (stage_.output.empty() && (stage_.kind == reduce || stage_.kind == finalize)) stage_.output = stage_.input;
    if (stage_.output.empty()) fail("output", "needs an 'output': the type of the value that it gives");
  }

  void check_shards() {
    if (stage_.shards.value_or(0) < 1) fail("shards", "needs 'shards', a count of 1 or more");
    const Bytes shard = value_bytes(program_, stage_.input);
    const Bytes whole = value_bytes(program_, stage_.output);
    if (whole.count % shard.count != 0 || whole.count / shard.count != *stage_.shards)
      fail("shards", fmt::format("gathers {} of '{}', {} bytes each, but the whole, '{}', is {} bytes",
                                 counted(*stage_.shards, "shard"), stage_.input, with_commas(shard.count),
                                 stage_.output, with_commas(whole.count)));
    stage_.via = stage_.via.value_or(Via::hbm);
    const auto reads_it = [&](std::size_t later) {
      const std::string& from = program_.stages[later].from;
      return from.empty() ? later == index_ + 1 : from == stage_.name;
    };
    for (std::size_t later = index_ + 1; later < program_.stages.size(); ++later)
      if (reads_it(later)) return;
    fail("kind", "has no stage to read it: a program ends in a map or a finalize");
  }

  void resolve_cut() {
    stage_.split = stage_.split.value_or(split_none);
    stage_.placement = stage_.placement.value_or(LanePlacement::round_robin);
    if (*stage_.split < split_auto) fail("split", "needs a 'split' of none, auto or the items in a piece");
    if (stage_.range.empty() && (stage_.kind == partial || *stage_.split != split_none))
      fail("range", "needs a 'range' to cut into pieces");
    if (!stage_.range.empty() && !program_.ranges.contains(stage_.range))
      fail("range", fmt::format("names the range '{}', which is not in 'ranges'{}", stage_.range,
                                suggestion(stage_.range, keys_of(program_.ranges))));
  }

  // Nothing is free: a merge takes an operation for each element, and a finalize also stores its result.
  void resolve_costs() {
    const bool is_written = stage_.per_task || stage_.per_item;
    if (!is_written && stage_.cuts_a_range()) fail("per_task", "needs a cost: give 'per_task', 'per_item' or both");
    stage_.per_task = stage_.per_task.value_or(TaskCost{});
    stage_.per_item = stage_.per_item.value_or(TaskCost{});
    if (std::min(stage_.per_task->time, stage_.per_item->time) < Time{}) fail("per_task", "has a negative time");
    if (is_written) return;
    for (const auto& [name, field] : program_.types.at(stage_.input))
      stage_.per_item->work.vector_ops[DType::fp32] += static_cast<double>(element_count(field.shape));
    if (stage_.kind == finalize) stage_.per_task->work.write = value_bytes(program_, stage_.output);
  }

  DataflowSpec& program_;
  std::size_t index_;
  Stage& stage_;
  const Stage* source_ = nullptr;
};

}  // namespace

DataflowSpec resolved(DataflowSpec program) {
  check_domain(program);
  for (auto& [name, lengths] : program.ranges) resolve_range(name, lengths, program.tasks.front());
  for (const auto& [name, type] : program.types) check_type(name, type);
  check_order(program.stages);
  name_stages(program.stages);
  for (std::size_t index = 0; index < program.stages.size(); ++index) StageResolver(program, index).run();
  return program;
}

Bytes value_bytes(const DataflowSpec& program, const std::string& type) {
  Bytes bytes;
  if (type.empty()) return bytes;
  for (const auto& [name, field] : program.types.at(type)) bytes += bytes_of(element_count(field.shape), field.dtype);
  return bytes;
}

std::int64_t point_count(const DataflowSpec& program) {
  std::int64_t points = 1;
  for (const TaskAxis& axis : program.tasks) points *= axis.size;
  return points;
}

const Stage* source_of(const DataflowSpec& program, const Stage& stage) {
  return stage.from.empty() ? nullptr : &*std::ranges::find(program.stages, stage.from, &Stage::name);
}

}  // namespace streamsim
