#include "core/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>

namespace streamsim {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

struct CodePoint {
  char32_t value = 0;
  std::size_t bytes = 0;  // 0 where the text does not start with UTF-8
};

CodePoint first_code_point(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead, 1};
  const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
  if (bytes < 2 || bytes > 4 || bytes > text.size()) return {};
  char32_t value = lead & (0x7FU >> bytes);
  for (const char byte : text.substr(1, bytes - 1)) {
    if (!continues_character(byte)) return {};
    value = value << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};  // a longer form could hide a control
  if (value < least.at(bytes) || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF)) return {};
  return {value, bytes};
}

bool is_control(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c <= 0x9F) || c == 0x061C || c == 0x200E || c == 0x200F ||
         (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

std::string replace_controls(std::string_view text, std::string (*replacement)(char32_t)) {
  std::string result;
  result.reserve(text.size());
  while (true) {
    const auto plain = std::ranges::find_if(text, [](unsigned char c) { return c < 0x20 || c >= 0x7F; }) - text.begin();
    result += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) return result;
    const auto [value, bytes] = first_code_point(text);
    if (bytes == 0)
      result += '?';
    else if (is_control(value))
      result += replacement(value);
    else
      result += text.substr(0, bytes);
    text.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
}

// Insertions, deletions, replacements and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector table(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& cell = table[i][j];
      if (i == 0 || j == 0) {
        cell = i + j;
        continue;
      }
      cell = std::min({table[i - 1][j] + 1, table[i][j - 1] + 1, table[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        cell = std::min(cell, table[i - 2][j - 2] + 1);
    }
  }
  return table.back().back();
}

}  // namespace

Words split(std::string_view text, char separator) {
  Words words;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    words.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return words;
}

std::string join(const Words& words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) text.append(&word == words.data() ? "" : separator).append(word);
  return text;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string canonical(std::string_view name) {
  std::string result(name);
  for (char& c : result) c = c == '-' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::string suggestion(std::string_view word, const Words& choices) {
  constexpr std::size_t longest_compared = 64;
  constexpr std::size_t most_listed = 24;
  const std::string typed = canonical(word.substr(0, longest_compared));
  // A family's name, such as h100, stands for each of its members.
  Words members;
  for (const std::string& choice : choices)
    if (canonical(choice).starts_with(typed + '_') &&
        canonical(choice).find('_', typed.size() + 1) == std::string::npos)
      members.push_back(choice);
  if (members.size() > 1) return fmt::format("; did you mean '{}'?", join(members, "' or '"));
  const std::string* nearest = nullptr;
  std::size_t least = std::max<std::size_t>(1, typed.size() / 3) + 1;
  for (const std::string& choice : choices) {
    const std::string known = canonical(choice.substr(0, longest_compared));
    const bool one_starts_the_other =
        std::min(typed.size(), known.size()) >= 3 && (known.starts_with(typed) || typed.starts_with(known));
    const std::size_t distance = edit_distance(typed, known);
    if (distance < least || (one_starts_the_other && (!nearest || nearest->starts_with(choice)))) {
      nearest = &choice;
      least = std::min(least, distance);
    }
  }
  if (nearest) return fmt::format("; did you mean '{}'?", *nearest);
  return choices.empty() || choices.size() > most_listed ? "" : "; the choices are " + join(choices);
}

std::string printable(std::string_view text) {
  return replace_controls(text, [](char32_t) { return std::string(" "); });
}

std::string printable_lines(std::string_view text) {
  return replace_controls(text, [](char32_t c) { return std::string(c == '\n' ? "\n" : " "); });
}

std::string escape_controls(std::string_view text) {
  return replace_controls(text, [](char32_t c) { return fmt::format("\\u{:04x}", static_cast<unsigned>(c)); });
}

std::size_t text_width(std::string_view text) { return text.size() - std::ranges::count_if(text, continues_character); }

std::string_view first_characters(std::string_view text, std::size_t count) {
  std::size_t end = 0;
  while (end < text.size() && (continues_character(text[end]) || count-- > 0)) ++end;
  return text.substr(0, end);
}

std::string with_commas(std::int64_t number) {
  std::string digits = std::to_string(number);
  for (auto at = std::ssize(digits) - 3; at > (number < 0 ? 1 : 0); at -= 3) digits.insert(at, ",");
  return digits;
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

}  // namespace streamsim
