#include "scenario/settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/limits.h"
#include "core/text.h"
#include "scenario/extends.h"
#include "scenario/parse.h"
#include "scenario/source.h"

namespace streamsim {
namespace {

// The child that `step` names by its key, which a map gains if it lacks it.
Node& enter(Node& parent, const Node& step) {
  if (Node* child = parent.at(step.key)) return *child;
  if (parent.is_list())
    refuse(step, fmt::format("{} is a list of {}, counted from 0; it has no item {}", quote(parent.key),
                             counted(std::ssize(parent.children), "item"), quote(step.key)));
  if (parent.is_scalar())
    refuse(step, fmt::format("{} is a single value, so it has no key {}", quote(parent.key), quote(step.key)));
  parent.kind = Node::Kind::map;
  return parent.children.emplace_back(step);
}

}  // namespace

void apply_setting(Node& root, const std::string& setting) {
  const std::shared_ptr<const Source> source = make_source("<command line>", setting);
  const std::size_t equals = source->text.find('=');
  const Words keys = split(std::string_view(source->text).substr(0, equals), '.');
  const auto is_blank = [](const std::string& key) { return trim(key).empty(); };
  if (equals == std::string::npos || keys.empty() || std::ranges::any_of(keys, is_blank) ||
      std::ssize(keys) > limits::nesting)
    throw InputError({source, 0}, "a setting is written KEY=VALUE, such as workload.batch=8");

  Node* node = &root;
  Node step{.source = source};
  std::uint32_t offset = 0;
  for (std::size_t depth = 0; depth < keys.size(); offset += keys[depth++].size() + 1) {
    promote(*node);
    // A deeper key may go through a list of the base, which a merge would replace.
    if (node->find("extends") && depth + 1 < keys.size()) *node = expand(std::move(*node));
    step.key = trim(keys[depth]);
    step.offset = step.key_offset = offset;
    node = &enter(*node, step);
  }
  Node value = parse_yaml(source, equals + 1);
  value.source = source;
  value.key_offset = step.key_offset;
  value.rename(node->key);
  *node = std::move(value);
}

}  // namespace streamsim
