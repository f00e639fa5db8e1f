#include "frontends/dataflow/read_dataflow.h"

#include "config/key_forms.h"
#include "frontends/common/read_sizes.h"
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

Shape as_field_shape(const Node& node) { return list_of<std::int64_t>(as_size)(node); }

constexpr Count as_lanes{.most = limits::lanes};

}  // namespace

// clang-format off
namespace keys {

constexpr Key dataflow_scenario_keys[] = {
  {"dataflow", map(dataflow), custom,
   "The [stages of one kernel](dataflow.md) on the device's SMs, in place of a model"}};
constexpr Section dataflow_scenario{"dataflow_scenario", dataflow_scenario_keys};

constexpr Key dataflow_keys[] = {
  {"tasks", named(count), custom, "Axes and their sizes. Each combination of indices is a point", required},
  {"ranges", named(list(count)), custom,
   "Items: one length, or one for each index of the first axis. A length of 0 makes no tasks"},
  {"types", named(named(map(field))), custom, "Values that tasks pass on, each a map of fields", required},
  {"stages", list(map(stage)), custom,
   "Either partial, reduce, finalize; or maps and reshards that end in a map or a finalize", required},
  {"lanes", count, into<&DataflowSpec::lanes, as_lanes>, "SMs that the program uses", "All the device's"},
  {"cluster_size", count, into<&DataflowSpec::cluster_size, as_lanes>,
   "Neighbouring lanes that can read each other's shared memory. Write 1 for a device with no clusters"},
  {"handoff", time, into<&DataflowSpec::handoff>,
   "That a task takes to fetch its inputs from other lanes", "[Estimated](dataflow.md#method)"}};
constexpr Section dataflow{"dataflow", dataflow_keys};

constexpr Key field_keys[] = {
  {"shape", list(count), into<&ValueField::shape, as_field_shape>, "Elements along each axis", required},
  {"dtype", dtype, into<&ValueField::dtype>, "Of its elements"}};
constexpr Section field{"field", field_keys};

constexpr auto split_words = std::to_array<std::string_view>({"none", "auto"});
constexpr Form piece{Form::Scalar::count, "count|`none`|`auto`", split_words};
constexpr std::string_view usual_cost = "A partial or a map needs `per_task` or `per_item`. Else an fp32 operation for "
                                        "each element read, and a finalize writes its output";
constexpr Key stage_keys[] = {
  {"kind", choice(stage_kind_names), into<&Stage::kind>, "What its tasks do", required},
  {"name", text, into<&Stage::name>, "Unique in the program", "The kind; `map0`, `map1` where it repeats"},
  {"from", text, into<&Stage::from>, "The earlier stage that it reads", "The one before it"},
  {"range", text, into<&Stage::range>,
   "What a partial or a map cuts into pieces", "Required for a partial; one item for a map"},
  {"split", piece, into<&Stage::split, read_split>, "The items in a piece of a partial or a map", "`none`"},
  {"input", text, into<&Stage::input>,
   "Must name the type that it is given. After a reshard, the shard's or the whole's. A first stage may name any",
   "That type"},
  {"output", text, into<&Stage::output>, "The type of each task's value. A reshard's has the bytes of `shards` inputs",
   "Required; the input for a reduce or a finalize"},
  {"per_task", map(task_cost), into<&Stage::per_task, read_cost>,
   "The cost of each task, in the [work keys](scenarios.md#work). Not for a reshard", usual_cost},
  {"per_item", map(task_cost), into<&Stage::per_item, read_cost>,
   "The same for each item. Those of a reduce or a finalize are the values that it reads", "As for `per_task`"},
  {"placement", choice(lane_placement_names), into<&Stage::placement>,
   "A partial or a map goes over all lanes, or a point keeps to the cluster that was least loaded", "`round_robin`"},
  {"shape", choice(reduce_shape_names), into<&Stage::shape>, "How a reduce merges", "`auto`"},
  {"shards", count, into<&Stage::shards>, "Pieces in a reshard's whole", "Required for a reshard"},
  {"via", choice(via_names), into<&Stage::via>,
   "In a reshard, `cluster` serves the shards that are in the reader's cluster. Others go through memory, with a "
   "warning", "`hbm`"},
  {"task_args", list(identifier), into<&Stage::task_args>, "One for each axis. Only their number is checked"}};
constexpr Section stage{"stage", stage_keys};

constexpr Key task_cost_keys[] = {{"time", time, custom, "In place of the work keys"}};
constexpr Section task_cost{"task_cost", task_cost_keys, {&work}};

}  // namespace keys
// clang-format on

DataflowSpec read_dataflow(const Node& node) {
  const Fields fields(node, keys::dataflow);
  DataflowSpec program;
  for (const Node& axis : as_map(fields.need("tasks"))) program.tasks.push_back({axis.key, as_size(axis)});
  if (const Node* ranges = fields.find("ranges"))
    for (const Node& range : as_map(*ranges)) program.ranges[range.key] = list_of<std::int64_t>(as_size_or_zero)(range);
  for (const Node& type : as_map(fields.need("types"))) {
    ValueType& value = program.types[type.key];
    for (const Node& field : as_map(type)) Fields(field, keys::field).fill(value[field.key]);
  }
  for (const Node& stage : as_list(fields.need("stages")))
    Fields(stage, keys::stage).fill(program.stages.emplace_back());
  fields.fill(program);
  return program;
}

}  // namespace streamsim
