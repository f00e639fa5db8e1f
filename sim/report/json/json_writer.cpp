#include "report/json/json_writer.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <utility>

#include "core/text.h"

namespace streamsim {

JsonWriter& JsonWriter::key(std::string_view name) {
  literal("\"");
  text_.append(name).append("\": ");
  after_key_ = true;
  return *this;
}

JsonWriter& JsonWriter::escaped_key(std::string_view name) {
  value(name);
  text_ += ": ";
  after_key_ = true;
  return *this;
}

void JsonWriter::value(std::string_view text) {
  literal(escape_controls(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)));
}

void JsonWriter::value(double number) {
  if (!std::isfinite(number)) throw std::logic_error("a result is not a finite number");
  literal(fmt::format("{}", number));
}

void JsonWriter::literal(std::string_view json) {
  if (!std::exchange(after_key_, false) && !levels_.empty()) {
    Level& level = levels_.back();
    if (!std::exchange(level.empty, false)) text_ += level.layout == lines ? "," : ", ";
    if (level.layout == lines) new_line();
  }
  text_ += json;
}

std::string JsonWriter::finish() && {
  text_ += '\n';
  return std::move(text_);
}

void JsonWriter::open(char bracket, Layout layout) {
  literal({&bracket, 1});
  levels_.push_back({!levels_.empty() && levels_.back().layout == one_line ? one_line : layout});
}

void JsonWriter::close(char bracket) {
  const Level closed = levels_.back();
  levels_.pop_back();
  if (closed.layout == lines && !closed.empty) new_line();
  text_ += bracket;
}

void JsonWriter::new_line() { text_.append("\n").append(2 * levels_.size(), ' '); }

}  // namespace streamsim
