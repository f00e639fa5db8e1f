#include <fmt/core.h>

#include "config/key_forms.h"
#include "frontends/common/read_schedule.h"
#include "frontends/common/read_sizes.h"
#include "frontends/dataflow/read_dataflow.h"
#include "frontends/graph/read_graph.h"

namespace streamsim {
namespace {

std::int64_t as_stride(const Node& node, const GroupSpec& group) {
  return Count{.most = limits::devices / group.size}(node);
}

double as_passes(const Node& node) {
  const double passes = as_number(node);
  if (passes <= 0 || passes > 100) refuse_value(node, "a number above 0, up to 100");
  return passes;
}

TensorType read_output(const Node& node) { return read_tensor_type(Fields(node, keys::tensor)); }

}  // namespace

// clang-format off
namespace keys {

constexpr Key any_operator_keys[] = {
  {"name", text, into<&OperatorSpec::name>, "Of the operator and of its output", required},
  {"op", text, custom, "Its kind (see `streamsim list operators`)", required},
  {"inputs", list(identifier), into<&OperatorSpec::inputs>, "Tensors that it reads"},
  {"outputs", list(map(tensor)), custom, "Its results, in place of those that its kind gives", "Inferred"},
  {"after", list(identifier), into<&OperatorSpec::after>, "Operators that it follows without reading them"},
  {"in_place", text, into<&OperatorSpec::in_place>, "The input that it overwrites"},
  {"time", time, into<&OperatorSpec::time>,
   "Replaces the estimate, so that no sizes are needed", "Estimated; required for `compute` and `comm`"},
  {"stream", text, into<&OperatorSpec::stream>, "Pins it to the stream of this name", "The policy's choice"},
  {"ranks", list(count), custom,
   "Where it runs. For a collective this is its group", "All; `send` needs `[from, to]`"}};
constexpr Section any_operator{"operator", any_operator_keys};

constexpr Key of_kinds_keys[] = {
  {"program", map(dataflow), custom, "A [dataflow program](dataflow.md#as-an-operator)", required},
  {"passes", number, into<&OperatorSpec::passes, as_passes>, "How many times it does its work: 2.5 for a backward kernel"},
  {"group", map(group), into<&OperatorSpec::group>,
   "It runs once in each such group of its ranks", "One group of all"}};
constexpr Section of_kinds{"of_kinds", of_kinds_keys, {&sizes}};

constexpr Key group_keys[] = {
  {"size", count, into<&GroupSpec::size, as_device_count>, "Ranks in a group", required},
  {"stride", count, into<&GroupSpec::stride, as_stride>, "The step between its ranks"}};
constexpr Section group{"group", group_keys};

}  // namespace keys
// clang-format on

std::string own_keys_of(const KindInfo& kind) {
  return std::string(kind.meets_other_ranks() ? "group " : "").append(kind.keys);
}

OperatorSpec read_operator(const Node& node, std::optional<int> devices, const Words& new_kinds) {
  if (!node.find("op")) refuse(node, "an operator is a map with an 'op', such as {name: y, op: relu, inputs: [x]}");
  const KindInfo& kind = info(read_kind(*node.find("op"), new_kinds));
  if (kind.kind == OpKind::fusion)
    refuse(*node.find("op"),
           "'fusion' cannot be written: write its operators, and set 'fusion: basic' for the scenario");
  if (kind.kind == OpKind::host) refuse(*node.find("op"), "'host' cannot be written: only a replay has it");
  const Fields fields(node, keys::any_operator, own_keys_of(kind));
  OperatorSpec op{.kind = kind.kind};
  if (const std::string word = canonical(fields.need("op").text); word != kind.name) op.new_kind = word;
  fields.fill(op);
  fields.with_rows_of(keys::of_kinds).fill(op);
  if (const Node* ranks = fields.find("ranks")) op.ranks = read_ranks(*ranks, devices);
  op.attributes = read_attributes(fields, kind.family);
  fields.read("outputs", op.attributes.stated, list_of<TensorType>(read_output));
  if (op.kind == OpKind::dataflow)
    op.program = std::make_shared<const DataflowSpec>(read_dataflow(fields.need("program")));
  if (kind.family == Family::timed && !op.time)
    refuse(node, fmt::format("{} is a '{}' operator, so it needs a 'time'", quote(op.name), kind.name));
  if (kind.family == Family::send && op.ranks.size() != 2)
    refuse(fields.find("ranks") ? fields.need("ranks") : node,
           fmt::format("{} is a 'send', so it needs 'ranks: [from, to]'", quote(op.name)));
  return op;
}

}  // namespace streamsim
