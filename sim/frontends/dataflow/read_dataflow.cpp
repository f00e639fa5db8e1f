#include "config/quantities.h"
#include "config/values.h"
#include "frontends/common/sections.h"
#include "frontends/dataflow/dataflow_rules.h"

namespace streamsim {
namespace {

std::int64_t read_split(const Node& node) {
  if (canonical(node.text) == "none") return split_none;
  if (canonical(node.text) == "auto") return split_auto;
  if (!parse_number(node.text)) refuse_value(node, "none, auto or the items in a piece");
  return as_size(node);
}

TaskCost read_cost(const Node& node) {
  const Fields fields(node, keys::task_cost);
  DType dtype = DType::bf16;
  fields.read("dtype", dtype, as_dtype);
  const Sizes given = read_work(fields, dtype);
  const Work* work = std::get_if<Work>(&given);
  const Node* time = fields.find("time");
  if ((work == nullptr) == (time == nullptr))
    refuse(node, quote(node.key) + " takes either a 'time', or work keys such as read_bytes and mma_ops");
  return work ? TaskCost{.work = *work} : TaskCost{.time = as_time(*time)};
}

Stage read_stage(const Node& node) {
  const Fields fields(node, keys::stage);
  Stage stage{.kind = one_of<StageKind>(stage_kind_names)(fields.need("kind"))};
  fields.read("name", stage.name, as_text);
  fields.read("from", stage.from, as_text);
  fields.read("range", stage.range, as_text);
  fields.read("split", stage.split, read_split);
  fields.read("input", stage.input, as_text);
  fields.read("output", stage.output, as_text);
  fields.read("per_task", stage.per_task, read_cost);
  fields.read("per_item", stage.per_item, read_cost);
  fields.read("placement", stage.placement, one_of<LanePlacement>(lane_placement_names));
  fields.read("shape", stage.shape, one_of<ReduceShape>(reduce_shape_names));
  fields.read("shards", stage.shards, as_size);
  fields.read("via", stage.via, one_of<Via>(via_names));
  fields.read("task_args", stage.task_args, as_names);
  return stage;
}

ValueType read_type(const Node& node) {
  ValueType type;
  for (const Node& field : as_map(node)) {
    const Fields fields(field, keys::field);
    type[field.key].shape = list_of<std::int64_t>(as_size)(fields.need("shape"));
    fields.read("dtype", type[field.key].dtype, as_dtype);
  }
  return type;
}

}  // namespace

DataflowSpec read_dataflow(const Node& node) {
  constexpr Count as_lanes{.most = limits::lanes};
  const Fields fields(node, keys::dataflow);
  DataflowSpec program;
  for (const Node& axis : as_map(fields.need("tasks"))) program.tasks.push_back({axis.key, as_size(axis)});
  if (const Node* ranges = fields.find("ranges"))
    for (const Node& range : as_map(*ranges)) program.ranges[range.key] = list_of<std::int64_t>(as_size_or_zero)(range);
  for (const Node& type : as_map(fields.need("types"))) program.types[type.key] = read_type(type);
  for (const Node& stage : as_list(fields.need("stages"))) program.stages.push_back(read_stage(stage));
  fields.read("lanes", program.lanes, as_lanes);
  fields.read("cluster_size", program.cluster_size, as_lanes);
  fields.read("handoff", program.handoff, as_time);
  return program;
}

}  // namespace streamsim
