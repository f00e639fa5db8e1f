#pragma once

// Tables, sections and paragraphs for the terminal.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/format.h"
#include "core/text.h"

namespace streamsim {

constexpr std::size_t page_width = 110;
constexpr std::string_view margin = "  ";

// Aligned columns inside the margin. Cells are made printable, and the widest are cut to fit the page.
class Table {
 public:
  // One character for each column: 'l' or 'r' aligns it, and a last 'w' wraps it.
  explicit Table(std::string alignment) : alignment_(std::move(alignment)) {}

  void add(Words cells);
  std::string text() const;

 private:
  std::vector<std::size_t> column_widths() const;

  std::string alignment_;
  std::vector<Words> rows_;
};

// A blank line, a title and its body; nothing for an empty body.
std::string section(std::string_view title, const std::string& body);

// Sentences wrapped inside the margin.
std::string paragraph(std::string_view text, std::string_view indent = margin);

// Printable and at most `width` characters. The middle goes, since names often differ at their ends.
std::string clipped(std::string_view text, std::size_t width);

std::string padded(std::string text, std::size_t width, char fill = ' ');

}  // namespace streamsim
