#pragma once

#include <string_view>

#include "config/keys.h"
#include "config/syntax/node.h"

namespace streamsim {

bool has_word(std::string_view words, std::string_view word);  // words are parted by spaces

// A map whose keys are all known. Where keys are given as text, they are parted by spaces.
class Fields {
 public:
  Fields(const Node& map, const Section& section, std::string_view more_keys = "");
  Fields(const Node& map, std::string_view keys) : Fields(map, Section{}, keys) {}

  const Node& node() const { return *map_; }
  const Node* find(std::string_view key) const { return map_->find(key); }
  const Node* find_any(std::string_view keys) const;
  const Node* find_any(const Section& section) const;
  const Node& need(std::string_view key) const;

  // Leaves the default in `target` where the key is absent.
  template <class Target, class Reader>
  void read(std::string_view key, Target& target, const Reader& reader) const {
    if (const Node* value = find(key)) target = reader(*value);
  }

 private:
  const Node* map_;
};

}  // namespace streamsim
