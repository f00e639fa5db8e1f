#pragma once

// Reads one map against its table of keys (keys.h): it refuses unknown keys, and fills a spec from the known ones.

#include <string_view>

#include "config/keys.h"
#include "config/syntax/node.h"

namespace streamsim {

bool has_word(std::string_view words, std::string_view word);  // words are parted by spaces

// A map whose keys are all known. Where keys are given as text, they are parted by spaces.
class Fields {
 public:
  Fields(const Node& map, const Section& section, std::string_view more_keys = "");
  Fields(const Node& map, std::string_view keys) : Fields(map, no_keys, keys) {}

  const Node& node() const { return *map_; }
  const Node* find(std::string_view key) const { return map_->find(key); }
  const Node* find_any(std::string_view keys) const;
  const Node* find_any(const Section& section) const;
  const Node& need(std::string_view key) const;

  // Reads the keys whose rows name a member of `spec`, in the order of the rows. An absent key leaves its member alone.
  // With `keys`, reads only those: a reader takes early what its checks need, and ends with a whole fill.
  template <class Spec>
  void fill(Spec& spec, std::string_view keys = "") const {
    fill(initial<Spec>, &spec, keys, /*needs_all=*/false);
  }
  template <class Spec>
  void require(Spec& spec, std::string_view keys) const {
    fill(initial<Spec>, &spec, keys, /*needs_all=*/true);
  }
  Fields with_rows_of(const Section& section) const;

  // For a key whose row names no member.
  template <class Target, class Reader>
  void read(std::string_view key, Target& target, const Reader& reader) const {
    if (const Node* value = find(key)) target = reader(*value);
  }

 private:
  static constexpr Section no_keys{};

  void fill(SpecType type, void* spec, std::string_view keys, bool needs_all) const;

  const Node* map_;
  const Section* section_;
};

}  // namespace streamsim
