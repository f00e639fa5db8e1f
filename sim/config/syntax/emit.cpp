#include "config/syntax/emit.h"

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "core/text.h"

namespace streamsim {
namespace {

std::string json_string(const std::string& text) {
  return escape_controls(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

std::string json_scalar(const std::string& text) {
  const bool may_be_number = text.find_first_not_of("0123456789.eE+-") == std::string::npos;
  const bool is_bare = text == "true" || text == "false" || (may_be_number && nlohmann::json::accept(text));
  return is_bare ? text : json_string(text);
}

std::string yaml_scalar(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view(" _./+-").find(static_cast<char>(c)) != std::string_view::npos;
  };
  const bool is_bare = !text.empty() && trim(text) == text && std::ranges::all_of(text, is_plain) &&
                       text.front() != '-' && !text.starts_with("...") && canonical(text) != "null";
  return is_bare ? text : json_scalar(text);
}

using Spelling = std::string (*)(const std::string&);

std::string flow(const Node& node, Spelling key, Spelling scalar) {
  if (node.is_null()) return "null";
  if (node.is_scalar()) return scalar(node.text);
  Words items;
  for (const Node& child : node.children)
    items.push_back((node.is_map() ? key(child.key) + ": " : "") + flow(child, key, scalar));
  return node.is_map() ? "{" + join(items) + "}" : "[" + join(items) + "]";
}

}  // namespace

std::string to_json(const Node& node) { return flow(node, json_string, json_scalar); }
std::string to_inline(const Node& node) { return flow(node, yaml_scalar, yaml_scalar); }

std::string to_yaml(const Node& map) {
  std::string text;
  for (const Node& section : map.children) {
    text += yaml_scalar(section.key) + ":";
    if (!section.is_map() || section.children.empty()) {
      text += " " + to_inline(section) + "\n";
      continue;
    }
    text += "\n";
    for (const Node& entry : section.children) text += "  " + yaml_scalar(entry.key) + ": " + to_inline(entry) + "\n";
  }
  return text;
}

}  // namespace streamsim
