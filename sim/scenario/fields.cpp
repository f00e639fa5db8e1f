#include "scenario/fields.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "scenario/values.h"

namespace streamsim {

bool has_word(std::string_view words, std::string_view word) {
  while (!words.empty()) {
    const std::size_t length = std::min(words.find(' '), words.size());
    if (length > 0 && words.substr(0, length) == word) return true;
    words.remove_prefix(std::min(length + 1, words.size()));
  }
  return false;
}

Fields::Fields(const Node& map, std::string_view keys) : map_(&map) {
  for (const Node& child : as_map(map)) {
    if (has_word(keys, child.key)) continue;
    const bool lacks_space = child.is_null() && child.key.find(':') != std::string::npos;
    throw InputError(
        child.key_where(),
        fmt::format("unknown key {}{}{}", quote(child.key), map.key.empty() ? "" : " in " + quote(map.key),
                    lacks_space ? "; put a space after the ':'" : suggestion(child.key, split(trim(keys), ' '))));
  }
}

const Node* Fields::find_any(std::string_view keys) const {
  const auto found = std::ranges::find_if(map_->children, [&](const Node& child) { return has_word(keys, child.key); });
  return found == map_->children.end() ? nullptr : &*found;
}

const Node& Fields::need(std::string_view key) const {
  if (const Node* value = find(key)) return *value;
  throw InputError(map_->key_where(),
                   fmt::format("the key '{}' is missing{}", key, map_->key.empty() ? "" : " in " + quote(map_->key)));
}

}  // namespace streamsim
