#include "config/values.h"

#include <fmt/core.h>

#include <cctype>
#include <charconv>
#include <cmath>

#include "config/fields.h"

namespace streamsim {

std::optional<double> parse_number(std::string_view text) {
  constexpr std::size_t longest = 64;
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (text.size() > longest) return std::nullopt;
  const auto is_digit = [&](std::size_t at) {
    return at < text.size() && std::isdigit(static_cast<unsigned char>(text[at])) != 0;
  };
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at)
    if (text[at] != '_' || !is_digit(at - 1) || !is_digit(at + 1)) plain += text[at];
  double value = 0;
  const char* const last = plain.data() + plain.size();
  const auto [end, error] = std::from_chars(plain.data(), last, value);
  if (error != std::errc{} || end != last || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string as_text(const Node& node) {
  if (trim(node.text).empty()) refuse_value(node, "some text");
  return node.text;
}

Words as_names(const Node& node) { return list_of<std::string>(as_text)(node); }

bool as_flag(const Node& node) {
  const std::string word = canonical(trim(node.text));
  if (!has_word("true yes on false no off", word)) refuse_value(node, "true or false");
  return has_word("true yes on", word);
}

double as_number(const Node& node) {
  const std::optional<double> value = parse_number(node.text);
  if (!value) refuse_value(node, "a number");
  return *value;
}

double as_amount(const Node& node) {
  constexpr double most = 1e24;
  const std::optional<double> value = parse_number(node.text);
  if (!value || *value < 0 || *value > most) refuse_value(node, "a number from 0 to 1e24");
  return *value;
}

DType as_dtype(const Node& node) { return one_of<DType>(dtype_names)(node); }

DType key_as_dtype(const Node& node) {
  Node key = node.derived(Node::Kind::scalar, node.key);
  key.key = "dtype";
  key.offset = node.key_offset;
  return as_dtype(key);
}

std::span<const Node> as_map(const Node& node) {
  if (!node.is_map() && !node.is_null()) refuse_value(node, "a map of keys to values");
  return node.children;
}

std::span<const Node> as_list(const Node& node) {
  if (!node.is_list()) refuse_value(node, "a list");
  return node.children;
}

std::span<const Node> as_items(const Node& node) {
  return node.is_list() ? std::span<const Node>(node.children) : std::span(&node, 1);
}

std::int64_t Count::operator()(const Node& node) const {
  const std::optional<double> value = parse_number(node.text);
  if (!value || *value != std::floor(*value) || *value < static_cast<double>(least) ||
      *value > static_cast<double>(most))
    refuse_value(node, fmt::format("a whole number from {} to {}", with_commas(least), with_commas(most)));
  return static_cast<std::int64_t>(*value);
}

std::size_t as_choice(const Node& node, std::span<const std::string_view> names) {
  const std::string word = canonical(trim(node.text));
  for (std::size_t index = 0; index < names.size(); ++index)
    if (names[index] == word) return index;
  const Words choices(names.begin(), names.end());
  if (!node.is_scalar()) refuse_value(node, "one of " + join(choices));
  refuse(node, fmt::format("unknown {} {}{}", node.key, quote(node.text), suggestion(node.text, choices)));
}

}  // namespace streamsim
