#include <fmt/core.h>

#include <algorithm>

#include "config/quantities.h"
#include "config/values.h"
#include "frontends/common/sections.h"

namespace streamsim {
namespace {

GroupSpec read_group(const Node& node) {
  const Fields fields(node, keys::group);
  GroupSpec group{.size = static_cast<int>(as_device_count(fields.need("size")))};
  fields.read("stride", group.stride, Count{.most = limits::devices / group.size});
  return group;
}

}  // namespace

OpKind read_kind(const Node& node, const Words& new_kinds) {
  const std::string word = canonical(node.text);
  if (std::ranges::count(new_kinds, word) > 0) return OpKind::custom;
  const auto kinds = operator_kinds();
  const auto found = std::ranges::find(kinds, word, &KindInfo::name);
  if (found != kinds.end() && found->family == Family::recv)
    refuse(node, "'recv' cannot be written: a 'send' makes its own receiving end");
  if (found != kinds.end()) return found->kind;
  Words names = new_kinds;
  for (const KindInfo& kind : kinds)
    if (kind.family != Family::recv) names.emplace_back(kind.name);
  const std::string hint = suggestion(as_text(node), names);
  refuse(node,
         fmt::format(
             "unknown op {}{}", quote(node.text),
             hint.empty()
                 ? "; 'streamsim list operators' shows the kinds, and 'new: true' under timing.operators defines one"
                 : hint));
}

Ranks read_ranks(const Node& node, std::optional<int> devices) {
  Ranks ranks = list_of<Rank>(Count{0, devices.value_or(limits::devices) - 1})(node);
  if (ranks.empty()) refuse_value(node, "a list of at least one rank");
  Ranks sorted = ranks;
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end())
    refuse(node, fmt::format("'ranks' names rank {} twice", *twice));
  return ranks;
}

OperatorSpec read_operator(const Node& node, std::optional<int> devices, const Words& new_kinds) {
  if (!node.find("op")) refuse(node, "an operator is a map with an 'op', such as {name: y, op: relu, inputs: [x]}");
  const KindInfo& kind = info(read_kind(*node.find("op"), new_kinds));
  if (kind.kind == OpKind::fusion)
    refuse(*node.find("op"),
           "'fusion' cannot be written: write its operators, and set 'fusion: basic' for the scenario");
  if (kind.kind == OpKind::host) refuse(*node.find("op"), "'host' cannot be written: only a replay has it");
  const Fields fields(node, keys::any_operator,
                      std::string(kind.meets_other_ranks() ? "group " : "").append(kind.keys));
  OperatorSpec op{.name = as_text(fields.need("name")), .kind = kind.kind};
  if (const std::string word = canonical(fields.need("op").text); word != kind.name) op.new_kind = word;
  fields.read("inputs", op.inputs, as_names);
  fields.read("after", op.after, as_names);
  fields.read("in_place", op.in_place, as_text);
  fields.read("time", op.time, as_time);
  fields.read("stream", op.stream, as_text);
  fields.read("group", op.group, read_group);
  if (const Node* ranks = fields.find("ranks")) op.ranks = read_ranks(*ranks, devices);
  op.attributes = read_attributes(fields, kind.family);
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
