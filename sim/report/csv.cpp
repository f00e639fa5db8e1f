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

}  // namespace streamsim
