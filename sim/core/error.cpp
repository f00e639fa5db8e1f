#include "core/error.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace streamsim {
namespace {

constexpr std::size_t excerpt_reach = 100;

std::string report(const Location& where, const std::string& cause) {
  if (!where.source) return "streamsim: error: " + printable(cause);
  const std::string_view text = where.source->text;
  const std::size_t offset = std::min(where.offset, text.size());
  const std::size_t line_start = text.substr(0, offset).rfind('\n') + 1;  // npos + 1 is 0
  const std::string_view before = text.substr(line_start, offset - line_start);
  const std::string_view after = text.substr(offset, text.find_first_of("\r\n", offset) - offset);
  const std::size_t column = text_width(before);
  const std::string_view shown =
      before.substr(first_characters(before, column - std::min(column, excerpt_reach)).size());
  return fmt::format("{}:{}:{}: error: {}\n  {}{}\n  {}^", printable(where.source->name), where.line(), column + 1,
                     printable(cause), printable(shown), printable(first_characters(after, excerpt_reach)),
                     std::string(text_width(shown), ' '));
}

}  // namespace

int Location::line() const {
  return 1 + static_cast<int>(std::ranges::count(std::string_view(source->text).substr(0, offset), '\n'));
}

InputError::InputError(const Location& where, const std::string& cause) : std::runtime_error(report(where, cause)) {}

}  // namespace streamsim
