#include "report/csv.h"

namespace streamsim {
namespace {

std::string csv_cell(std::string text) {
  text = printable(text);
  const bool is_number = text.find_first_not_of("0123456789.e+-") == std::string::npos;
  if (!is_number && trim(text).find_first_of("=+-@") == 0) text.insert(0, "'");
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
