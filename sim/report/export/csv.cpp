#include "report/export/csv.h"

#include <charconv>

namespace streamsim {
namespace {

bool is_number(const std::string& text) {
  double value = 0;
  const char* const end = text.data() + text.size();
  return text.find_first_of("iInN") == std::string::npos && std::from_chars(text.data(), end, value).ptr == end;
}

bool starts_formula(std::string_view text) { return text.find_first_of("=+-@") == 0; }

std::string csv_cell(std::string text) {
  text = printable(text);
  if (starts_formula(trim(text)) && !is_number(text)) text.insert(0, "'");
  // Where the spreadsheet parts cells at semicolons, one starts after each of these, whatever our quotes say.
  Words parts = split(text, ';');
  for (std::size_t part = 1; part < parts.size(); ++part)
    if (starts_formula(parts[part]) || parts[part].starts_with('"')) parts[part].insert(0, "'");
  text = join(parts, ";");
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  return '"' + join(split(text, '"'), "\"\"") + '"';
}

}  // namespace

std::string csv_row(const Words& cells) {
  Words escaped;
  for (const std::string& cell : cells) escaped.push_back(csv_cell(cell));
  return join(escaped, ",") + "\n";
}

Words csv_cells(std::string_view line) {
  Words cells(1);
  bool is_quoted = false;
  char previous = 0;
  for (const char c : line.substr(0, line.find('\n'))) {
    if (c == '"') is_quoted = !is_quoted;
    if (c == ',' && !is_quoted)
      cells.emplace_back();
    else if (c != '"' || (is_quoted && previous == '"'))
      cells.back() += c;
    previous = c;
  }
  return cells;
}

}  // namespace streamsim
