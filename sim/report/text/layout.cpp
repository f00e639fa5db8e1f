#include "report/text/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace streamsim {
namespace {

constexpr std::string_view gutter = "  ";

Words wrap(std::string_view text, std::size_t width) {
  Words lines(1);
  for (const std::string& word : split(text, ' ')) {
    if (!lines.back().empty() && text_width(lines.back()) + 1 + text_width(word) > width) lines.emplace_back();
    lines.back() += (lines.back().empty() ? "" : " ") + clipped(word, width);
  }
  return lines;
}

}  // namespace

void Table::add(Words cells) {
  cells.resize(alignment_.size());
  rows_.push_back(std::move(cells));
}

std::vector<std::size_t> Table::column_widths() const {
  std::vector<std::size_t> widths(alignment_.size());
  for (const Words& row : rows_)
    for (std::size_t column = 0; column < widths.size(); ++column)
      widths[column] = std::clamp(text_width(row[column]), widths[column], page_width);
  const std::size_t room = page_width - margin.size() - gutter.size() * (widths.size() - 1);
  while (std::reduce(widths.begin(), widths.end()) > room) --*std::ranges::max_element(widths);
  return widths;
}

std::string Table::text() const {
  const std::vector<std::size_t> widths = column_widths();
  std::string text;
  for (const Words& row : rows_) {
    std::string line(margin);
    for (std::size_t column = 0; column < widths.size(); ++column) {
      if (alignment_[column] == 'w') {
        line += join(wrap(row[column], widths[column]), "\n" + std::string(text_width(line), ' '));
        break;
      }
      const std::string cell = clipped(row[column], widths[column]);
      const std::string space(widths[column] - text_width(cell), ' ');
      line.append(alignment_[column] == 'r' ? space + cell : cell + space).append(gutter);
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::string section(std::string_view title, const std::string& body) {
  return body.empty() ? "" : "\n" + paragraph(title, "") + body;
}

std::string paragraph(std::string_view text, std::string_view indent) {
  std::string wrapped;
  for (const std::string& line : wrap(text, page_width - indent.size())) wrapped += fmt::format("{}{}\n", indent, line);
  return wrapped;
}

std::string clipped(std::string_view text, std::size_t width) {
  constexpr std::string_view gap = "..";
  const std::size_t length = text_width(text);
  if (length <= width || width <= gap.size()) return printable(first_characters(text, width));
  const std::size_t tail = (width - gap.size()) / 2;
  return printable(fmt::format("{}{}{}", first_characters(text, width - gap.size() - tail), gap,
                               text.substr(first_characters(text, length - tail).size())));
}

std::string padded(std::string text, std::size_t width, char fill) {
  text.append(width - std::min(width, text_width(text)), fill);
  return text;
}

}  // namespace streamsim
