#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/units.h"

namespace streamsim {

// Writes JSON as it comes. A document tree would take a kilobyte for each operator, and cannot hold the fixed-point
// numbers of a trace.
class JsonWriter {
 public:
  enum Layout : std::uint8_t { lines, one_line };  // all that is inside one_line is on that line

  void object(Layout layout, const std::invocable auto& write_members) {
    open('{', layout);
    write_members();
    close('}');
  }

  void array(Layout layout, const std::invocable auto& write_elements) {
    open('[', layout);
    write_elements();
    close(']');
  }

  JsonWriter& key(std::string_view name);  // one of ours: it is not escaped
  JsonWriter& escaped_key(std::string_view name);

  void value(std::string_view text);  // bytes that are not UTF-8 become U+FFFD
  void value(double number);
  void value(std::integral auto number) { literal(std::to_string(number)); }
  void value(Time time) { value(seconds(time)); }
  void value(Bytes bytes) { value(bytes.count); }
  void boolean(bool truth) { literal(truth ? "true" : "false"); }
  void literal(std::string_view json);

  template <class Element>
  void value(const std::vector<Element>& elements, Layout layout = one_line) {
    array(layout, [&] {
      for (const Element& element : elements) value(element);
    });
  }

  std::string finish() &&;

 private:
  struct Level {
    Layout layout;
    bool empty = true;
  };

  void open(char bracket, Layout layout);
  void close(char bracket);
  void new_line();

  std::string text_;
  std::vector<Level> levels_;
  bool after_key_ = false;
};

constexpr auto lines = JsonWriter::lines;
constexpr auto one_line = JsonWriter::one_line;

}  // namespace streamsim
