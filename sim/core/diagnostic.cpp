#include "core/diagnostic.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.h"

namespace streamsim {
namespace {

constexpr std::size_t excerpt_reach = 100;

// These look like the characters that were meant, so the source line alone would not show the mistake.
std::string_view lookalike_in(std::string_view line) {
  constexpr auto lookalikes = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"\u201C \u201D \u201E \u2018 \u2019", " (this line has curly quotes; type straight ones)"},
      {"\u2010 \u2011 \u2013 \u2014 \u2212", " (this line has a typographic dash; type a plain '-')"},
      {"\u200B \u200E \u200F \u2060 \uFEFF \u00AD \u00A0", " (this line has an invisible character; type it again)"},
      {"\xEF\xBC \xEF\xBD \u3000", " (this line has full-width characters; type plain ones)"},
      {"```", " (this line is a Markdown fence; keep only what is between the fences)"},
  });
  for (const auto& [spellings, hint] : lookalikes)
    for (const std::string& spelling : split(spellings, ' '))
      if (line.find(spelling) != std::string_view::npos) return hint;
  return "";
}

}  // namespace

int Location::line() const {
  return 1 + static_cast<int>(std::ranges::count(std::string_view(source->text).substr(0, offset), '\n'));
}

Diagnostic error_at(const Location& where, std::string cause, std::string key) {
  if (!where.source) return {.key = std::move(key), .cause = std::move(cause)};
  const std::string_view text = where.source->text;
  const std::size_t offset = std::min(where.offset, text.size());
  const std::size_t line_start = text.substr(0, offset).rfind('\n') + 1;  // npos + 1 is 0
  const std::string_view before = text.substr(line_start, offset - line_start);
  const std::string_view after = text.substr(offset, text.find_first_of("\r\n", offset) - offset);
  const std::size_t column = text_width(before);
  const std::string_view shown =
      before.substr(first_characters(before, column - std::min(column, excerpt_reach)).size());
  const FileLocation location{.file = where.source->name,
                              .line = where.line(),
                              .column = static_cast<int>(column) + 1,
                              .excerpt = fmt::format("{}{}", shown, first_characters(after, excerpt_reach)),
                              .caret = static_cast<int>(text_width(shown))};
  cause += lookalike_in(location.excerpt);
  return {.location = location, .key = std::move(key), .cause = std::move(cause)};
}

std::string labelled_cause(const Diagnostic& diagnostic) {
  constexpr std::array labels{"", "warning: ", "error: ", "internal error: "};
  return labels.at(static_cast<std::size_t>(diagnostic.severity)) + printable(diagnostic.cause);
}

std::string first_line(const Diagnostic& diagnostic) {
  const FileLocation& at = diagnostic.location;
  return fmt::format("{}{}: {}", at.file.empty() ? "streamsim" : printable(at.file),
                     at.line > 0 ? fmt::format(":{}:{}", at.line, at.column) : "", labelled_cause(diagnostic));
}

std::string full_text(const Diagnostic& diagnostic) {
  const FileLocation& at = diagnostic.location;
  if (at.line == 0) return first_line(diagnostic);
  return fmt::format("{}\n  {}\n  {}^", first_line(diagnostic), printable(at.excerpt), std::string(at.caret, ' '));
}

}  // namespace streamsim
