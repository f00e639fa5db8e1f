#include "config/fields.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "config/values.h"
#include "core/text.h"

namespace streamsim {

bool has_word(std::string_view words, std::string_view word) {
  while (!words.empty()) {
    const std::size_t length = std::min(words.find(' '), words.size());
    if (length > 0 && words.substr(0, length) == word) return true;
    words.remove_prefix(std::min(length + 1, words.size()));
  }
  return false;
}

Fields::Fields(const Node& map, const Section& section, std::string_view more_keys) : map_(&map), section_(&section) {
  for (const Node& child : as_map(map)) {
    if (section.find(child.key) != nullptr || has_word(more_keys, child.key)) continue;
    Words known;
    section.for_each_key([&](const Key& key) { known.emplace_back(key.name); });
    for (std::string& key : split(more_keys, ' '))
      if (!key.empty()) known.push_back(std::move(key));
    const bool lacks_space = child.is_null() && child.key.find(':') != std::string::npos;
    throw InputError(child.key_where(),
                     fmt::format("unknown key {}{}{}", quote(child.key), map.key.empty() ? "" : " in " + quote(map.key),
                                 lacks_space ? "; put a space after the ':'" : suggestion(child.key, known)));
  }
}

const Node* Fields::find_any(std::string_view keys) const {
  const auto found = std::ranges::find_if(map_->children, [&](const Node& child) { return has_word(keys, child.key); });
  return found == map_->children.end() ? nullptr : &*found;
}

const Node* Fields::find_any(const Section& section) const {
  const auto found = std::ranges::find_if(map_->children, [&](const Node& child) { return section.find(child.key); });
  return found == map_->children.end() ? nullptr : &*found;
}

Fields Fields::with_rows_of(const Section& section) const {
  Fields fields = *this;
  fields.section_ = &section;
  return fields;
}

void Fields::fill(SpecType type, void* spec, std::string_view keys, bool needs_all) const {
  const auto read_row = [&](const Key& key) {
    if (key.member.owner != type) return;
    if (const Node* value = needs_all || key.fallback == required ? &need(key.name) : find(key.name))
      key.member.read(*value, key.form, spec);
  };
  if (keys.empty()) return section_->for_each_key(read_row);
  for (const std::string& name : split(keys, ' ')) {
    const Key* key = section_->find(name);
    if (key == nullptr || key->member.owner != type) throw std::logic_error("no row has a member for " + name);
    read_row(*key);
  }
}

const Node& Fields::need(std::string_view key) const {
  if (const Node* value = find(key)) return *value;
  throw InputError(map_->key_where(),
                   fmt::format("the key '{}' is missing{}", key, map_->key.empty() ? "" : " in " + quote(map_->key)));
}

}  // namespace streamsim
