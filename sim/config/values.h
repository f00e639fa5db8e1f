#pragma once

// Readers of single values. Each takes a Node, and refuses it by its key's name if it is not what is wanted.
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/syntax/node.h"
#include "core/dtype.h"
#include "core/limits.h"
#include "core/text.h"

namespace streamsim {

// Decimal and finite, with '_' allowed between digits.
std::optional<double> parse_number(std::string_view text);

std::string as_text(const Node& node);
Words as_names(const Node& node);  // a list, or one name alone
bool as_flag(const Node& node);
double as_number(const Node& node);
double as_amount(const Node& node);  // a number that is not negative
DType as_dtype(const Node& node);
DType key_as_dtype(const Node& node);

std::span<const Node> as_map(const Node& node);  // a key with nothing under it is an empty map
std::span<const Node> as_list(const Node& node);
std::span<const Node> as_items(const Node& node);  // of a list, or the one value written in its place

// Reads a whole number in a range.
struct Count {
  std::int64_t least = 1;
  std::int64_t most = limits::size;

  std::int64_t operator()(const Node& node) const;
};

constexpr Count as_size;
constexpr Count as_size_or_zero{.least = 0};
constexpr Count as_device_count{.most = limits::devices};

// Ignores letter case.
std::size_t as_choice(const Node& node, std::span<const std::string_view> names);

// A reader of an enum whose values are in the order of `names`.
template <class Enum>
auto one_of(std::span<const std::string_view> names) {
  return [=](const Node& node) { return static_cast<Enum>(as_choice(node, names)); };
}

// A reader of a list, or of one item alone.
template <class Item, class Reader>
auto list_of(Reader reader) {
  return [=](const Node& node) {
    std::vector<Item> items;
    items.reserve(node.children.size());
    for (const Node& item : as_items(node)) items.push_back(static_cast<Item>(reader(item)));
    return items;
  };
}

}  // namespace streamsim
