#pragma once

// The tree that YAML, JSON and CSV are all parsed into. Each value knows its place, so an error can point at it.

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace streamsim {

// A value of a YAML or JSON file, and where it was written. Scalars stay text until a reader says what they mean.
struct Node {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string key;  // in its map. The items of a list carry the list's key, so that errors can name it.
  std::string text;
  std::vector<Node> children;
  std::shared_ptr<const Source> source;
  std::uint32_t offset = 0;
  std::uint32_t key_offset = 0;

  bool is_null() const { return kind == Kind::null; }
  bool is_scalar() const { return kind == Kind::scalar; }
  bool is_list() const { return kind == Kind::list; }
  bool is_map() const { return kind == Kind::map; }

  Location where() const { return {source, is_null() ? key_offset : offset}; }
  Location key_where() const { return {source, key_offset}; }

  const Node* find(std::string_view child_key) const;
  Node* find(std::string_view child_key);
  const Node* at(std::string_view key_or_index) const;  // one step of a dotted key
  Node* at(std::string_view key_or_index);

  void rename(std::string_view new_key);
  Node& put(std::string_view child_key, Node value);  // adds or replaces
  Node take(std::string_view child_key);              // removes a child that exists

  // A new value that errors blame on this one.
  Node derived(Kind new_kind, std::string new_text = "") const;
};

std::string quote(std::string_view text);  // in single quotes, and cut short if long

[[noreturn]] void refuse(const Node& node, const std::string& cause);

// "'batch' must be WANTED, not 'two'"
[[noreturn]] void refuse_value(const Node& node, std::string_view wanted);

}  // namespace streamsim
