#pragma once

// The figures of a result, as one list. The JSON report nests it by its dotted keys, the text and the page show it by
// its labels, and `validate` looks figures up in it. For example:
//
//   {"memory.peak_bytes", peak, "Peak memory"}   is   "memory": {"peak_bytes": 1073741824}   and   Peak memory  1 GiB

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/range.h"
#include "core/text.h"
#include "core/units.h"

namespace streamsim {

struct Metric {
  struct EmptyMap {};
  using Value = std::variant<std::int64_t, double, Time, Bytes, bool, std::string, Words, EmptyMap>;

  enum Unit : std::uint8_t { plain, in_percent, in_dollars, part_of_step };  // Time and Bytes are their own units
  enum Shown : std::uint8_t {
    always,
    unless_zero,      // people see it only if it is above zero on some side of a comparison
    unless_compared,  // a comparison shows it in another way
    only_in_json,     // this source does not model it
    not_in_json,      // it follows from other figures
  };

  std::string key;  // an item of a list is under its index, as in serving.pools.0.busy
  Value value;
  std::string label;  // empty for a figure that only programs read
  Unit unit = plain;
  Shown shown = always;
  std::optional<Range> range;  // in the units of number()

  std::optional<double> number() const;  // in seconds or bytes
  std::string text() const;              // with no more digits than its range supports
  std::string range_text() const;        // "300 to 390 ms", or "" where it has no width
};

class Metrics {
 public:
  // Each key gets the prefix.
  void add(std::string_view prefix, std::vector<Metric> metrics);
  void add(Metric metric) { list_.push_back(std::move(metric)); }
  // The same, but behind the last metric whose key starts with `earlier`.
  void add_after(std::string_view earlier, std::string_view prefix, std::vector<Metric> metrics);

  const Metric* find(std::string_view key) const;
  Metric& at(std::string_view key);
  std::optional<double> number(std::string_view key) const;

  auto begin() const { return list_.begin(); }
  auto end() const { return list_.end(); }

 private:
  std::vector<Metric> list_;
};

}  // namespace streamsim
