#include "config/syntax/number_marks.h"

#include <algorithm>

namespace streamsim {
namespace {

constexpr std::size_t absent = std::string_view::npos;

bool is_numeric(std::string_view text) { return text.find_first_not_of("0123456789., '+-eE") == absent; }

// The mark between the groups of a whole number such as 1,234,567, or 0.
char group_mark(std::string_view text) {
  const std::size_t first = text.find_first_of("., '");
  if (first == 0 || first > 3 || text.starts_with('0') || (text.size() - first) % 4 != 0) return 0;
  for (std::size_t at = 0; at < text.size(); ++at)
    if (at % 4 == first ? text[at] != text[first] : text[at] < '0' || text[at] > '9') return 0;
  return text[first];
}

// Where the decimals start, if the text alone shows it.
std::size_t decimal_mark(std::string_view text) {
  const std::size_t last = text.find_last_of(".,");
  if (last == absent || group_mark(text) != 0) return absent;
  const std::string_view whole = text.substr(0, last);
  const char group = group_mark(whole);
  return (group == 0 ? whole.find_first_of("., '") == absent : group != text[last]) ? last : absent;
}

}  // namespace

void DecimalMarks::learn(std::string_view text) {
  if (!is_numeric(text)) return;
  if (const std::size_t at = decimal_mark(text); at != absent) (text[at] == '.' ? point : comma) = true;
}

std::optional<std::string> plain_number(std::string text, DecimalMarks known) {
  if (!is_numeric(text)) return text;
  std::size_t decimals = decimal_mark(text);
  const char group = group_mark(text);
  if ((group == '.' || group == ',') && std::ranges::count(text, group) == 1) {
    if (known.point == known.comma) return {};
    if (known.point == (group == '.')) decimals = text.find(group);
  }
  if (decimals == absent && group == 0) return text;
  std::string plain = text.substr(0, decimals);
  std::erase_if(plain, [](char c) { return c == '.' || c == ',' || c == ' ' || c == '\''; });
  return decimals == absent ? plain : plain + "." + text.substr(decimals + 1);
}

}  // namespace streamsim
