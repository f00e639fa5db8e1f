#include "config/syntax/csv.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "config/fields.h"
#include "config/syntax/number_marks.h"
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
  constexpr std::size_t longest = 64;  // every cell holds a copy
  std::string name = canonical(trim(text));
  std::erase(name, '"');
  std::ranges::replace(name, ' ', '_');
  return std::string(first_characters(name, longest));
}

struct Header {
  std::size_t start;
  char separator;
};

Header find_header(const std::shared_ptr<const Source>& source, std::string_view landmarks) {
  constexpr std::size_t furthest = 1 << 20;
  const std::string_view text = std::string_view(source->text).substr(0, furthest);
  if (trim(source->text).empty()) throw InputError({source, 0}, "the file is empty");
  const auto is_landmark = [&](const std::string& cell) { return has_word(landmarks, column_name(cell)); };
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    for (const char separator : {',', ';', '\t'})
      if (std::ranges::any_of(split(text.substr(start, end - start), separator), is_landmark))
        return {start, separator};
  }
  throw InputError({source, 0}, fmt::format("no line names a column '{}', so this is not a table that can be read",
                                            split(landmarks, ' ').front()));
}

Words column_names(const std::vector<Node>& header) {
  Words names;
  std::set<std::string> seen;
  for (const Node& cell : header) {
    names.push_back(column_name(cell.text));
    if (!cell.text.empty() && !seen.insert(names.back()).second)
      refuse(cell, fmt::format("the column {} is there twice", quote(cell.text)));
  }
  return names;
}

// Not a comment, nor the header again.
bool is_data(const std::vector<Node>& line, const std::vector<Node>& header) {
  const std::string& first = line.front().text;
  const bool is_failed_formula =
      first == "#N/A" || (first.find(' ') == std::string::npos && first.find_first_of("!?") != std::string::npos);
  return (!first.starts_with('#') || is_failed_formula) &&
         !std::ranges::equal(line, header, {}, &Node::text, &Node::text);
}

// A first reading, which keeps no cells, so that too long a table is refused in little memory. A column that does not
// show its decimal mark takes that of the others.
std::vector<DecimalMarks> survey(Cells cells, const std::vector<Node>& header) {
  std::vector<DecimalMarks> columns(header.size());
  DecimalMarks all;
  for (std::int64_t values = 0; !cells.done();) {
    const std::vector<Node> line = cells.next_row();
    values +=
        std::max<std::int64_t>(1, std::ranges::count_if(line, [](const Node& cell) { return !cell.text.empty(); }));
    if (values > limits::values_in_a_file)
      refuse(line.front(),
             fmt::format("the file passes the limit of {} values", with_commas(limits::values_in_a_file)));
    if (!is_data(line, header)) continue;
    for (std::size_t column = 0; column < std::min(line.size(), columns.size()); ++column) {
      columns[column].learn(line[column].text);
      all.learn(line[column].text);
    }
  }
  std::ranges::replace_if(columns, [](DecimalMarks marks) { return !marks.any(); }, all);
  return columns;
}

// Where no number shows the decimal mark, the one that is usual with the separator is believed, and the other is not.
// Zeros alone after it are no reason to write one.
void respell_number(Node& cell, DecimalMarks marks, char separator) {
  const char usual = separator == ';' ? ',' : '.';
  if (!marks.any() && cell.text.find(usual) != std::string::npos && (separator == ',' || !cell.text.ends_with("000")))
    marks = {.point = usual == '.', .comma = usual == ','};
  std::optional<std::string> plain = plain_number(cell.text, marks);
  if (!plain)
    refuse(cell, fmt::format("{} may have decimals or thousands; save the table without thousands separators, or "
                             "with another count of decimals",
                             quote(cell.text)));
  cell.text = std::move(*plain);
}

}  // namespace

std::vector<Node> parse_csv(const std::shared_ptr<const Source>& source, std::string_view landmarks) {
  const auto [start, separator] = find_header(source, landmarks);
  Cells cells(source, separator, start);
  const std::vector<Node> header = cells.next_row();
  const Words names = column_names(header);
  const std::vector<DecimalMarks> marks = survey(cells, header);
  std::vector<Node> rows;
  while (!cells.done()) {
    std::vector<Node> line = cells.next_row();
    if (!is_data(line, header)) continue;
    Node row = line.front().derived(Node::Kind::map);
    row.key = "row";
    for (std::size_t column = 0; column < line.size(); ++column) {
      Node& cell = line[column];
      if (cell.text.empty() || (column < names.size() && names[column].empty())) continue;
      if (column >= names.size())
        refuse(cell, fmt::format("this row has more cells than the header's {}", names.size()));
      respell_number(cell, marks[column], separator);
      cell.key = names[column];
      cell.key_offset = header[column].offset;
      row.children.push_back(std::move(cell));
    }
    if (!row.children.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace streamsim
