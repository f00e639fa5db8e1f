#include "config/syntax/tree_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <unordered_set>
#include <utility>

#include "core/limits.h"
#include "core/text.h"

namespace streamsim {
namespace {

void refuse_repeated_keys(const Node& map) {
  std::vector<const Node*> sorted;
  sorted.reserve(map.children.size());
  for (const Node& child : map.children) sorted.push_back(&child);
  std::ranges::sort(sorted, {}, [](const Node* node) { return std::pair(std::string_view(node->key), node); });
  const auto first = std::ranges::adjacent_find(sorted, {}, &Node::key);
  if (first == sorted.end()) return;
  throw InputError(first[1]->key_where(), fmt::format("duplicate key {}; it is also on line {}", quote(first[0]->key),
                                                      first[0]->key_where().line()));
}

// The map's own keys win, and then those of the earlier map under `<<`.
void apply_merge_key(Node& map) {
  Node merge = map.take("<<");
  std::unordered_set<std::string> keys;
  for (const Node& child : map.children) keys.insert(child.key);
  for (Node& donor : merge.is_list() ? std::span(merge.children) : std::span(&merge, 1)) {
    if (!donor.is_map()) refuse_value(donor, "a map or a list of maps");
    for (Node& child : donor.children)
      if (keys.insert(child.key).second) map.children.push_back(std::move(child));
  }
}

}  // namespace

Node TreeBuilder::make(Node::Kind kind, std::size_t offset, std::string text) {
  const auto at = static_cast<std::uint32_t>(offset);
  return {.kind = kind, .text = std::move(text), .source = source_, .offset = at, .key_offset = at};
}

void TreeBuilder::add(Node node) {
  if (open_.empty()) {
    root_ = std::move(node);
    return;
  }
  auto& [parent, key] = open_.back();
  if (parent.is_map() && !key) {
    if (!node.is_scalar()) refuse(node, "a key must be a word; is there a stray ':', ',' or bracket?");
    key = std::move(node);
    return;
  }
  if (++values_ > limits::values_in_a_file)
    refuse(node, fmt::format("the file passes the limit of {} values", with_commas(limits::values_in_a_file)));
  if (key) {
    node.rename(key->text);
    node.key_offset = key->offset;
    key.reset();
  }
  parent.children.push_back(std::move(node));
}

void TreeBuilder::open(Node::Kind kind, std::size_t offset) {
  if (std::ssize(open_) == limits::nesting)
    throw InputError({source_, offset}, fmt::format("nesting passes the limit of {} levels", limits::nesting));
  open_.push_back({make(kind, offset)});
}

Node TreeBuilder::close() {
  Node node = std::move(open_.back().node);
  open_.pop_back();
  if (node.is_map()) refuse_repeated_keys(node);
  if (node.find("<<")) apply_merge_key(node);
  node.children.shrink_to_fit();
  return node;
}

}  // namespace streamsim
