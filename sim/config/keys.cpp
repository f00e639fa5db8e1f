#include "config/keys.h"

#include <algorithm>

namespace streamsim {

std::string Key::default_value() const {
  return member.owner != nullptr && fallback.empty() ? member.write(form, member.owner()) : "";
}

std::string Key::plain_meaning() const {
  std::string text(meaning);
  for (std::size_t link = text.find("]("); link != std::string::npos; link = text.find("](")) {
    text.erase(link, text.find(')', link) + 1 - link);
    text.erase(text.rfind('[', link - 1), 1);
  }
  std::ranges::replace(text, '`', '\'');
  return text;
}

const Key* Section::find(std::string_view key) const {
  if (const auto found = std::ranges::find(keys, key, &Key::name); found != keys.end()) return &*found;
  for (const Section* part : parts)
    if (const Key* found = part != nullptr ? part->find(key) : nullptr) return found;
  return nullptr;
}

}  // namespace streamsim
