#pragma once

// Helpers for strings: lists of words, suggestions for misspelt names, and making a user's text safe to print.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace streamsim {

using Words = std::vector<std::string>;

Words split(std::string_view text, char separator);
std::string join(const Words& words, std::string_view separator = ", ");
std::string_view trim(std::string_view text);

// Lower case with '-' as '_', so that H100_SXM and h100-sxm are one name.
std::string canonical(std::string_view name);

// The name of an enum's value, from names in the enum's order.
template <std::size_t size>
constexpr std::string_view spelled(auto choice, const std::array<std::string_view, size>& names) {
  return names.at(static_cast<std::size_t>(choice));
}

// "; did you mean 'x'?", or else the choices, to end a message about an unknown word.
std::string suggestion(std::string_view word, const Words& choices);

// A user's text must not drive the terminal, nor reorder the line that it is on. So control characters (C0, DEL and
// C1), Unicode's line separators and its bidirectional controls become spaces, and bytes that are not UTF-8 become '?'.
std::string printable(std::string_view text);
std::string printable_lines(std::string_view text);  // keeps '\n'

// The same characters as \uXXXX, for the strings of JSON and YAML, which read back unchanged.
std::string escape_controls(std::string_view text);

// These two count UTF-8 characters, not bytes.
std::size_t text_width(std::string_view text);
std::string_view first_characters(std::string_view text, std::size_t count);

std::string with_commas(std::int64_t number);
std::string counted(std::int64_t count, std::string_view noun);  // "1 wait", "2 waits"

}  // namespace streamsim
