#include "scenario/csv.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/limits.h"
#include "core/text.h"

namespace streamsim {
namespace {

// Boost.Tokenizer knows neither doubled quotes nor positions.
class Cells {
 public:
  Cells(std::shared_ptr<const Source> source, char separator, std::size_t start)
      : source_(std::move(source)), text_(source_->text), separator_(separator), at_(start) {}

  bool done() const { return at_ >= text_.size(); }

  std::vector<Node> next_row() {
    std::vector<Node> cells;
    for (bool goes_on = true; goes_on; ++at_) {
      at_ = std::min(text_.find_first_not_of(' ', at_), text_.size());
      const auto offset = static_cast<std::uint32_t>(at_);
      std::string text = !done() && text_[at_] == '"' ? quoted() : "";
      const std::size_t end = std::min(text_.find_first_of(std::string{separator_, '\n'}, at_), text_.size());
      text += trim(text_.substr(at_, end - at_));
      at_ = end;
      goes_on = !done() && text_[at_] == separator_;
      cells.push_back({.kind = Node::Kind::scalar,
                       .text = std::string(trim(text)),
                       .source = source_,
                       .offset = offset,
                       .key_offset = offset});
      if (std::ssize(cells) > most_columns)
        refuse(cells.front(), fmt::format("a row passes the limit of {} cells", most_columns));
    }
    return cells;
  }

 private:
  static constexpr int most_columns = 20'000;

  std::string quoted() {
    const std::size_t opening = at_;
    std::string text;
    while (!done() && text_[at_] == '"') {
      const std::size_t close = text_.find('"', at_ + 1);
      if (close == std::string_view::npos) throw InputError({source_, opening}, "this quote is never closed");
      if (at_ != opening) text += '"';
      text += text_.substr(at_ + 1, close - at_ - 1);
      at_ = close + 1;
    }
    return text;
  }

  std::shared_ptr<const Source> source_;
  std::string_view text_;
  char separator_;
  std::size_t at_;
};

std::string column_name(std::string_view text) {
  std::string name = canonical(trim(text));
  std::erase(name, '"');
  std::ranges::replace(name, ' ', '_');
  return name;
}

struct Header {
  std::size_t start;
  char separator;
};

Header find_header(const std::shared_ptr<const Source>& source, std::string_view landmark) {
  const std::string_view text = source->text;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    for (const char separator : {',', ';', '\t'})
      if (std::ranges::count(split(text.substr(start, end - start), separator), landmark, column_name) > 0)
        return {start, separator};
  }
  throw InputError({source, 0},
                   fmt::format("no line names a column '{}', so this is not a table that can be read", landmark));
}

}  // namespace

std::vector<Node> parse_csv(const std::shared_ptr<const Source>& source, std::string_view landmark) {
  const auto [start, separator] = find_header(source, landmark);
  Cells cells(source, separator, start);
  const std::vector<Node> header = cells.next_row();
  Words names;
  for (const Node& cell : header) {
    if (!cell.text.empty() && std::ranges::count(names, column_name(cell.text)) > 0)
      refuse(cell, fmt::format("the column {} is there twice", quote(cell.text)));
    names.push_back(column_name(cell.text));
  }
  std::vector<Node> rows;
  for (std::int64_t values = 0; !cells.done();) {
    std::vector<Node> line = cells.next_row();
    const std::string& first = line.front().text;
    const bool is_failed_formula =
        first == "#N/A" || (first.find(' ') == std::string::npos && first.find_first_of("!?") != std::string::npos);
    if ((first.starts_with('#') && !is_failed_formula) ||
        std::ranges::equal(line, header, {}, &Node::text, &Node::text))
      continue;
    Node row = line.front().derived(Node::Kind::map);
    row.key = "row";
    for (std::size_t column = 0; column < line.size(); ++column) {
      Node& cell = line[column];
      if (cell.text.empty() || (column < names.size() && names[column].empty())) continue;
      if (column >= names.size())
        refuse(cell, fmt::format("this row has more cells than the header's {}", names.size()));
      if (separator != ',' && cell.text.find('.') == std::string::npos) std::ranges::replace(cell.text, ',', '.');
      cell.key = names[column];
      cell.key_offset = header[column].offset;
      row.children.push_back(std::move(cell));
    }
    values += std::ssize(row.children);
    if (values > limits::values_in_a_file)
      refuse(row, fmt::format("the file passes the limit of {} values", with_commas(limits::values_in_a_file)));
    if (!row.children.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace streamsim
