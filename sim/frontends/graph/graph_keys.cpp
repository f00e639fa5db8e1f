#include "config/key_forms.h"
#include "frontends/dataflow/dataflow_spec.h"

namespace streamsim::keys {
namespace {

constexpr auto split_words = std::to_array<std::string_view>({"none", "auto"});
constexpr Form op_counts{.scalar = Form::Scalar::number, .may_be_by_dtype = true};

}  // namespace

// clang-format off
constexpr auto graph_keys = std::to_array<Key>({
  {"vars", named(number), "Numbers that $NAME stands for"},
  {"inputs", named(map(input)), "Tensors by name"},
  {"ops", list({.table = Form::Table::op}), "The operators"},
  {"outputs", list(text), "The graph's results"},
  {"repeat", map(repeat), "Runs the operators several times"}});
constexpr Section graph{"graph", graph_keys};

constexpr auto input_keys = std::to_array<Key>({
  {"shape", list(count), "The size of each axis"},
  {"strides", list(count), "In elements, one for each axis"},
  {"dtype", dtype, "Of its elements"},
  {"weight", flag, "It counts as weights, and each repeat has its own"}});
constexpr Section input{"input", input_keys};

constexpr auto repeat_keys = std::to_array<Key>({
  {"count", count, "How many times"},
  {"carry", named(text), "For an input, the output that feeds it in the next repeat"}});
constexpr Section repeat{"repeat", repeat_keys};

constexpr auto any_operator_keys = std::to_array<Key>({
  {"name", text, "Of the operator and of its output"},
  {"op", text, "Its kind"},
  {"inputs", list(text), "Tensors that it reads"},
  {"after", list(text), "Operators that it follows without reading them"},
  {"in_place", text, "The input that it overwrites"},
  {"time", time, "Replaces the estimate"},
  {"stream", text, "Pins it to the stream of this name"},
  {"ranks", list(count), "Where it runs"}});
constexpr Section any_operator{"operator", any_operator_keys};

constexpr auto group_keys = std::to_array<Key>({
  {"size", count, "Ranks in a group"},
  {"stride", count, "The step between its ranks"}});
constexpr Section group{"group", group_keys};

constexpr auto work_keys = std::to_array<Key>({
  {"read_bytes", size, "Read from memory"},
  {"write_bytes", size, "Written to memory"},
  {"update_bytes", size, "Read and written back"},
  {"mma_ops", op_counts, "Matrix operations in dtype, or by dtype"},
  {"vector_ops", op_counts, "Vector operations in dtype, or by dtype"},
  {"dtype", dtype, "Of the arithmetic, or a cast's target"}});
constexpr Section work{"work", work_keys};

constexpr auto of_kinds_keys = std::to_array<Key>({
  {"m", count, "Rows of the result"},
  {"n", count, "Columns of the result"},
  {"k", count, "Length of each sum"},
  {"weight_dtype", dtype, "Of the weights, where they are narrower than dtype"},
  {"batch", list(count), "Sequences"},
  {"q_len", list(count), "New tokens in each sequence"},
  {"kv_len", list(count), "Cached and new tokens in each sequence"},
  {"heads", count, "Query heads"},
  {"kv_heads", count, "Key and value heads"},
  {"head_dim", count, "Width of a head"},
  {"kv_dtype", dtype, "Of the cache"},
  {"causal", flag, "A token sees no later one"},
  {"window", count, "Tokens that a query sees"},
  {"kv_rank", count, "Width of the cached latent"},
  {"nope_dim", count, "Width of a head's key without rope"},
  {"rope_dim", count, "Width of a head's key with rope"},
  {"v_dim", count, "Width of a head's value"},
  {"tokens", count, "Of the whole expert-parallel group"},
  {"hidden", count, "Width of a token"},
  {"intermediate", count, "Inner width of an expert"},
  {"experts", count, "Routed experts"},
  {"top_k", count, "Experts that a token uses"},
  {"moe_tp", count, "Ranks that share each expert"},
  {"ep", count, "Ranks over which the experts are spread"},
  {"routing", routing, "How tokens spread over experts"},
  {"program", map(dataflow), "The dataflow program of this kernel"},
  {"bytes", size, "As nccl-tests counts them"},
  {"backend", choice(backend_names), "Only all_reduce has a custom one"},
  {"group", map(group), "Runs it once in each such group of its ranks"},
  {"value", number, "A scalar operand"},
  {"min", number, "The lower bound"},
  {"max", number, "The upper bound"},
  {"dims", list(count), "Axes; a negative one counts from the end"},
  {"shape", list(count), "Of the result; one size may be -1"},
  {"sizes", list(count), "Of the parts, along the last axis"}});
constexpr Section of_kinds{"of_kinds", of_kinds_keys, {&work}};

constexpr auto dataflow_keys = std::to_array<Key>({
  {"tasks", named(count), "Axes and their sizes"},
  {"ranges", named(list(count)), "Counts of items: one, or one for each index of the first axis"},
  {"types", named(named(map(field))), "The values that tasks pass on, each a map of fields"},
  {"stages", list(map(stage)), "The stages, in order"},
  {"lanes", count, "SMs that the program uses"},
  {"cluster_size", count, "Lanes that can read each other's shared memory"},
  {"handoff", time, "That a task takes to fetch its inputs from other lanes"}});
constexpr Section dataflow{"dataflow", dataflow_keys};

constexpr auto field_keys = std::to_array<Key>({
  {"shape", list(count), "The size of each axis"},
  {"dtype", dtype, "Of its elements"}});
constexpr Section field{"field", field_keys};

constexpr auto stage_keys = std::to_array<Key>({
  {"kind", choice(stage_kind_names), "What its tasks do"},
  {"name", text, "Unique in the program"},
  {"from", text, "The earlier stage that it reads"},
  {"range", text, "What it cuts into pieces"},
  {"split", {Form::Scalar::count, split_words}, "The items in a piece"},
  {"input", text, "The type that it reads"},
  {"output", text, "The type of each task's value"},
  {"per_task", map(task_cost), "The cost of each task"},
  {"per_item", map(task_cost), "The cost of each item"},
  {"placement", choice(lane_placement_names), "How tasks are put on lanes"},
  {"shape", choice(reduce_shape_names), "How a reduce merges its pieces"},
  {"shards", count, "Pieces in a reshard's whole"},
  {"via", choice(via_names), "How shards reach their reader"},
  {"task_args", list(text), "A name for each axis"}});
constexpr Section stage{"stage", stage_keys};

constexpr auto task_cost_keys = std::to_array<Key>({
  {"time", time, "In place of the work keys"}});
constexpr Section task_cost{"task_cost", task_cost_keys, {&work}};
// clang-format on

}  // namespace streamsim::keys
