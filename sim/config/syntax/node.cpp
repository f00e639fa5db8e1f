#include "config/syntax/node.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/text.h"

namespace streamsim {

const Node* Node::find(std::string_view child_key) const {
  if (!is_map()) return nullptr;
  const auto found = std::ranges::find(children, child_key, &Node::key);
  return found == children.end() ? nullptr : &*found;
}

const Node* Node::at(std::string_view key_or_index) const {
  if (!is_list()) return find(key_or_index);
  std::size_t index = 0;
  const char* const first = std::to_address(key_or_index.begin());
  const char* const last = first + key_or_index.size();
  const auto [end, error] = std::from_chars(first, last, index);
  return error == std::errc{} && end == last && index < children.size() ? &children[index] : nullptr;
}

Node* Node::find(std::string_view child_key) { return const_cast<Node*>(std::as_const(*this).find(child_key)); }
Node* Node::at(std::string_view key_or_index) { return const_cast<Node*>(std::as_const(*this).at(key_or_index)); }

void Node::rename(std::string_view new_key) {
  constexpr std::size_t longest_inherited = 32;
  key = new_key;
  if (!is_list()) return;
  for (Node& item : children) item.rename(first_characters(key, longest_inherited));
}

Node& Node::put(std::string_view child_key, Node value) {
  value.rename(child_key);
  if (Node* old = find(child_key)) return *old = std::move(value);
  return children.emplace_back(std::move(value));
}

Node Node::take(std::string_view child_key) {
  const auto found = std::ranges::find(children, child_key, &Node::key);
  Node value = std::move(*found);
  children.erase(found);
  return value;
}

Node Node::derived(Kind new_kind, std::string new_text) const {
  return {new_kind, key, std::move(new_text), {}, source, offset, key_offset};
}

std::string quote(std::string_view text) {
  const std::string_view shown = first_characters(text, 200);
  return fmt::format("'{}{}'", shown, shown.size() < text.size() ? "..." : "");
}

void refuse(const Node& node, const std::string& cause) { throw InputError(node.where(), cause); }

void refuse_value(const Node& node, std::string_view wanted) {
  const std::string subject = node.key.empty() ? "the file" : quote(node.key);
  if (node.is_null()) refuse(node, fmt::format("{} has no value; it must be {}", subject, wanted));
  std::string found = node.is_list() ? "a list of " + counted(std::ssize(node.children), "item") : "a map";
  if (node.is_scalar()) found = quote(node.text);
  refuse(node, fmt::format("{} must be {}, not {}", subject, wanted, found));
}

}  // namespace streamsim
