#include "config/settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/extends.h"
#include "config/syntax/parse.h"
#include "config/syntax/source.h"
#include "core/limits.h"
#include "core/text.h"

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

void place(Node& root, const std::vector<Node>& steps, Node value, Translator translate) {
  Node* node = &root;
  for (const Node& step : steps) {
    promote(*node);
    if (node->is_scalar() && (node == root.find("replay") || node == root.find("chakra"))) {  // short for its `file`
      Node file = *node;
      node->kind = Node::Kind::map;
      node->text.clear();
      node->put("file", std::move(file));
    }
    // A deeper key may go through a list of the base, which a merge would replace.
    if (node->find("extends") && &step != &steps.back()) *node = expand(std::move(*node), translate);
    node = &enter(*node, step);
  }
  value.key_offset = steps.back().key_offset;
  value.rename(node->key);
  *node = std::move(value);
}

}  // namespace

void apply_setting(Node& root, const std::string& setting, Translator translate) {
  const std::shared_ptr<const Source> source = make_source("<command line>", setting);
  const std::size_t equals = source->text.find('=');
  const Words keys = split(std::string_view(source->text).substr(0, equals), '.');
  const auto is_blank = [](const std::string& key) { return trim(key).empty(); };
  if (equals == std::string::npos || keys.empty() || std::ranges::any_of(keys, is_blank) ||
      std::ssize(keys) > limits::nesting)
    throw InputError({source, 0}, "a setting is written KEY=VALUE, such as workload.batch=8");

  std::vector<Node> steps;
  std::uint32_t offset = 0;
  for (const std::string& key : keys) {
    steps.push_back({.key = std::string(trim(key)), .source = source, .offset = offset, .key_offset = offset});
    offset += key.size() + 1;
  }
  Node value = parse_yaml(source, equals + 1);
  value.source = source;
  place(root, steps, std::move(value), translate);
}

void apply_setting(Node& root, const Setting& setting, Translator translate) {
  const Location where = setting.value.where();
  const auto offset = static_cast<std::uint32_t>(where.offset);
  std::vector<Node> steps;
  for (const std::string& key : split(setting.key, '.'))
    steps.push_back({.key = key, .source = where.source, .offset = offset, .key_offset = offset});
  place(root, steps, setting.value, translate);
}

}  // namespace streamsim
