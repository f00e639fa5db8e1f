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
  InputSpec input{node.key, read_tensor_type(fields)};
  fields.fill(input);
  return input;
}

Feeds read_feeds(const Node& node) {
  Feeds feeds;
  for (const Node& pair : as_map(node)) feeds.emplace_back(pair.key, as_text(pair));
  return feeds;
}

void read_repeat(const Node& node, GraphSpec& graph) {
  const Fields fields(node, keys::repeat);
  fields.fill(graph);
  if (graph.repeats * std::ssize(graph.ops) > limits::tasks)
    refuse(fields.need("count"),
           fmt::format("this 'count' of repeats passes the limit of {} operators in all", with_commas(limits::tasks)));
  fields.read("carry", graph.carry, read_feeds);
}

struct GraphReader {
  Vars vars;
  std::optional<int> devices;
  const Words& new_kinds;

  void read_inputs(const Fields& fields, BlockSpec& block) {
    if (const Node* inputs = fields.find("inputs"))
      for (const Node& input : as_map(*inputs)) block.inputs.push_back(read_input(vars.filled(input)));
  }

  void read_operators(const Fields& fields, BlockSpec& block) {
    const Node& ops = fields.need("ops");
    if (as_list(ops).empty()) refuse_value(ops, "a list of at least one operator");
    block.ops.reserve(ops.children.size());
    for (const Node& op : ops.children) block.ops.push_back(read_operator(vars.filled(op), devices, new_kinds));
    fields.read("outputs", block.outputs, as_names);
  }

  BlockSpec read_block(const Node& node) {
    const Fields fields(node, keys::block);
    BlockSpec block{.key = "graph.blocks." + node.key};
    read_inputs(fields, block);
    read_operators(fields, block);
    const auto program = std::ranges::find(block.ops, OpKind::dataflow, &OperatorSpec::kind);
    if (program != block.ops.end())
      refuse(fields.need("ops").children[program - block.ops.begin()], "a block cannot hold a 'dataflow' operator");
    return block;
  }

  void read_calls(const Fields& fields, GraphSpec& graph) {
    if (const Node* stray = fields.find_any("ops outputs repeat"))
      throw InputError(stray->key_where(), fmt::format("{} cannot go with 'blocks' and 'calls'", quote(stray->key)));
    const Node& calls = fields.need("calls");
    if (as_list(calls).empty()) refuse_value(calls, "a list of at least one call");
    Words names;
    for (const Node& block : as_map(fields.need("blocks"))) {
      names.push_back(block.key);
      graph.blocks.push_back(read_block(block));
    }
    std::vector<bool> is_called(names.size());
    for (const Node& node : calls.children) {
      const Fields of_call(node, keys::call);
      CallSpec& call = graph.calls.emplace_back();
      of_call.fill(call);
      const std::string block = as_text(of_call.need("block"));
      call.block = std::ranges::find(names, block) - names.begin();
      if (call.block == names.size())
        refuse(of_call.need("block"), fmt::format("no block is named {}{}", quote(block), suggestion(block, names)));
      is_called[call.block] = true;
      of_call.read("feed", call.feed, read_feeds);
    }
    for (std::size_t index = 0; index < names.size(); ++index)
      if (!is_called[index])
        throw InputError(fields.need("blocks").children[index].key_where(),
                         fmt::format("nothing calls the block {}", quote(names[index])));
  }
};

void check_groups(const BlockSpec& graph, const Node& ops, int devices) {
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
   "Operators. An output goes by its operator's name, and one of several by `NAME.0`, `NAME.1`", "Required without `calls`"},
  {"outputs", list(identifier), custom, "The graph's results", "What nothing reads"},
  {"repeat", map(repeat), custom, "Runs the operators several times", "Once"},
  {"every_kernel", flag, into<&GraphSpec::every_kernel>,
   "It lists each kernel that the framework launches, so the software's `pointwise_passes` does not apply"},
  {"blocks", named(map(block)), custom, "In place of `ops`: parts that are priced once, however often they are called"},
  {"calls", list(map(call)), custom, "Runs of the blocks, in order", "Required with `blocks`"}};
constexpr Section graph{"graph", graph_keys};

constexpr Key block_keys[] = {
  {"inputs", named(map(input)), custom, "Each is fed by the call or by the graph's input of that name, or is a weight"},
  {"ops", list({.table = Form::Table::op}), custom, "Operators", required},
  {"outputs", list(identifier), custom, "Its results", "What nothing reads"}};
constexpr Section block{"block", block_keys};

constexpr Key call_keys[] = {
  {"name", text, into<&CallSpec::name>, "It goes before its operators' names", required},
  {"block", identifier, custom, "The block that it runs", required},
  {"layer", count, into<&CallSpec::layer, Count{.least = 0, .most = limits::tasks}>,
   "From 0. Calls of one layer share the weights of one name and size, and the search treats all layers alike", "Its own"},
  {"backward", flag, into<&CallSpec::backward>, "It is part of a backward pass, which reports draw apart"},
  {"feed", named(identifier), custom, "For an input of the block, an input of the graph, or `CALL.NAME` of an earlier call"}};
constexpr Section call{"call", call_keys};

constexpr Key tensor_keys[] = {
  {"shape", list(count), custom, "Elements along each axis", required},
  {"strides", list(count), custom, "In elements, one for each axis; 0 broadcasts", "Row-major"},
  {"dtype", dtype, custom, "Of its elements", "`bf16`"}};
constexpr Section tensor{"tensor", tensor_keys};

constexpr Key input_keys[] = {
  tensor_keys[0], tensor_keys[1], tensor_keys[2],
  {"weight", flag, into<&InputSpec::weight>, "It counts as weights, and each repeat has its own"}};
constexpr Section input{"input", input_keys};

constexpr Key repeat_keys[] = {
  {"count", count, into<&GraphSpec::repeats>, "How many times the operators run", required},
  {"carry", named(identifier), custom, "For an input, the output that feeds it in the next repeat"}};
constexpr Section repeat{"repeat", repeat_keys};

}  // namespace keys
// clang-format on

TensorType read_tensor_type(const Fields& fields) {
  const Shape shape = list_of<std::int64_t>(as_size)(fields.need("shape"));
  if (shape.empty() || std::ssize(shape) > limits::axes)
    refuse_value(fields.need("shape"), fmt::format("a list of 1 to {} sizes", limits::axes));
  TensorType type;
  try {
    type = TensorType::dense(shape, DType::bf16);
    fields.read("dtype", type.dtype, as_dtype);
    type.bytes();
  } catch (const ScenarioError&) {
    refuse(fields.need("shape"), "this 'shape' has too many elements to count");
  }
  fields.read("strides", type.strides, list_of<std::int64_t>(Count{0, std::int64_t{1} << 50}));
  if (type.strides.size() != shape.size())
    refuse_value(fields.need("strides"), fmt::format("a list of {}, one for each axis", shape.size()));
  return type;
}

GraphSpec read_graph(const Node& node, std::optional<int> devices, const Words& new_kinds) {
  const Fields fields(node, keys::graph);
  GraphReader reader{Vars(fields.find("vars")), devices, new_kinds};
  GraphSpec graph;
  fields.fill(graph);
  reader.read_inputs(fields, graph);
  if (fields.find_any("blocks calls"))
    reader.read_calls(fields, graph);
  else
    reader.read_operators(fields, graph);
  if (const Node* repeat = fields.find("repeat")) read_repeat(reader.vars.filled(*repeat), graph);
  reader.vars.refuse_strays();
  const int all_devices = devices.value_or(devices_needed(graph));
  if (graph.blocks.empty()) check_groups(graph, fields.need("ops"), all_devices);
  for (std::size_t index = 0; index < graph.blocks.size(); ++index)
    check_groups(graph.blocks[index], *fields.need("blocks").children[index].find("ops"), all_devices);
  return graph;
}

int devices_needed(const GraphSpec& graph) {
  int devices = 1;
  const auto count = [&](const BlockSpec& block) {
    for (const OperatorSpec& op : block.ops) {
      for (const Rank rank : op.ranks) devices = std::max(devices, rank + 1);
      if (op.group) devices = std::max(devices, op.group->size * op.group->stride);
    }
  };
  count(graph);
  std::ranges::for_each(graph.blocks, count);
  return devices;
}

}  // namespace streamsim
