#include "frontends/graph/read_graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "config/key_forms.h"

namespace streamsim {
namespace {

// The numbers that `$NAME` stands for.
class Vars {
 public:
  explicit Vars(const Node* section) : section_(section) {
    if (!section) return;
    for (const Node& var : as_map(*section)) {
      as_number(var);
      vars_[var.key] = {&var};
    }
  }

  Node filled(Node node) {
    fill(node);
    return node;
  }

  // A var that a setting adds and nothing uses is a slip of the pen, which would otherwise change nothing in silence.
  void refuse_strays() const {
    for (const auto& [name, var] : vars_)
      if (!var.used && var.node->source != section_->source)
        throw InputError(var.node->key_where(), fmt::format("nothing uses the var {}{}", quote(name),
                                                            suggestion(name, names(/*only_used=*/true))));
  }

 private:
  struct Var {
    const Node* node = nullptr;
    bool used = false;
  };

  Words names(bool only_used) const {
    Words result;
    for (const auto& [name, var] : vars_)
      if (var.used || !only_used) result.push_back(name);
    return result;
  }

  void fill(Node& node) {
    for (Node& child : node.children)
      if (!node.is_map() || !has_word("name inputs after in_place stream carry", child.key)) fill(child);
    if (!node.text.starts_with('$')) return;
    const std::size_t end = std::min(node.text.find(' '), node.text.size());
    const std::string name = node.text.substr(1, end - 1);
    const auto found = vars_.find(name);
    if (found == vars_.end())
      refuse(node, fmt::format("{} is not in graph.vars{}", quote(name), suggestion(name, names(/*only_used=*/false))));
    found->second.used = true;
    node.text.replace(0, end, found->second.node->text);
  }

  const Node* section_;
  std::map<std::string, Var> vars_;
};

InputSpec read_input(const Node& node) {
  const Fields fields(node, keys::input);
  const Shape shape = list_of<std::int64_t>(as_size)(fields.need("shape"));
  if (shape.empty() || std::ssize(shape) > limits::axes)
    refuse_value(fields.need("shape"), fmt::format("a list of 1 to {} sizes", limits::axes));
  InputSpec input{.name = node.key};
  try {
    input.type = TensorType::dense(shape, DType::bf16);
    fields.read("dtype", input.type.dtype, as_dtype);
    input.type.bytes();
  } catch (const ScenarioError&) {
    refuse(fields.need("shape"), "this 'shape' has too many elements to count");
  }
  fields.read("strides", input.type.strides, list_of<std::int64_t>(Count{0, std::int64_t{1} << 50}));
  if (input.type.strides.size() != shape.size())
    refuse_value(fields.need("strides"), fmt::format("a list of {}, one for each axis", shape.size()));
  fields.fill(input);
  return input;
}

void read_repeat(const Node& node, GraphSpec& graph) {
  const Fields fields(node, keys::repeat);
  fields.fill(graph);
  if (graph.repeats * std::ssize(graph.ops) > limits::tasks)
    refuse(fields.need("count"),
           fmt::format("this 'count' of repeats passes the limit of {} operators in all", with_commas(limits::tasks)));
  if (const Node* carry = fields.find("carry"))
    for (const Node& pair : as_map(*carry)) graph.carry.emplace_back(pair.key, as_text(pair));
}

void check_groups(const GraphSpec& graph, const Node& ops, int devices) {
  for (std::size_t index = 0; index < graph.ops.size(); ++index) {
    const OperatorSpec& op = graph.ops[index];
    const std::int64_t ranks = op.ranks.empty() ? devices : std::ssize(op.ranks);
    if (op.group && ranks % (op.group->size * op.group->stride) != 0)
      refuse(*ops.children[index].find("group"),
             fmt::format("the 'group' of {} has size {} and stride {}, whose product does not divide its {}",
                         quote(op.name), op.group->size, op.group->stride, counted(ranks, "rank")));
  }
}

}  // namespace

// clang-format off
namespace keys {

constexpr Key graph_scenario_keys[] = {
  {"graph", map(graph), custom,
   "[Operators written by hand](scenarios.md#graph), in place of a model"}};
constexpr Section graph_scenario{"graph_scenario", graph_scenario_keys};

constexpr Key graph_keys[] = {
  {"vars", named(number), custom, "`$T` stands for one, alone or before a unit: `$T us`"},
  {"inputs", named(map(input)), custom, "Tensors"},
  {"ops", list({.table = Form::Table::op}), custom,
   "Operators. An output goes by its operator's name, and one of several by `NAME.0`, `NAME.1`", required},
  {"outputs", list(identifier), into<&GraphSpec::outputs>, "The graph's results", "What nothing reads"},
  {"repeat", map(repeat), custom, "Runs the operators several times", "Once"}};
constexpr Section graph{"graph", graph_keys};

constexpr Key input_keys[] = {
  {"shape", list(count), custom, "Elements along each axis", required},
  {"strides", list(count), custom, "In elements, one for each axis; 0 broadcasts", "Row-major"},
  {"dtype", dtype, custom, "Of its elements", "`bf16`"},
  {"weight", flag, into<&InputSpec::weight>, "It counts as weights, and each repeat has its own"}};
constexpr Section input{"input", input_keys};

constexpr Key repeat_keys[] = {
  {"count", count, into<&GraphSpec::repeats>, "How many times the operators run", required},
  {"carry", named(identifier), custom, "For an input, the output that feeds it in the next repeat"}};
constexpr Section repeat{"repeat", repeat_keys};

}  // namespace keys
// clang-format on

GraphSpec read_graph(const Node& node, std::optional<int> devices, const Words& new_kinds) {
  const Fields fields(node, keys::graph);
  Vars vars(fields.find("vars"));
  GraphSpec graph;
  if (const Node* inputs = fields.find("inputs"))
    for (const Node& input : as_map(*inputs)) graph.inputs.push_back(read_input(vars.filled(input)));
  const Node& ops = fields.need("ops");
  if (as_list(ops).empty()) refuse_value(ops, "a list of at least one operator");
  graph.ops.reserve(ops.children.size());
  for (const Node& op : ops.children) graph.ops.push_back(read_operator(vars.filled(op), devices, new_kinds));
  fields.fill(graph);
  if (const Node* repeat = fields.find("repeat")) read_repeat(vars.filled(*repeat), graph);
  vars.refuse_strays();
  check_groups(graph, ops, devices.value_or(devices_needed(graph)));
  return graph;
}

int devices_needed(const GraphSpec& graph) {
  int devices = 1;
  for (const OperatorSpec& op : graph.ops) {
    for (const Rank rank : op.ranks) devices = std::max(devices, rank + 1);
    if (op.group) devices = std::max(devices, op.group->size * op.group->stride);
  }
  return devices;
}

}  // namespace streamsim
