#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace streamsim {

// The decimal marks that some numbers are seen to have. "1,5" and "1.234,5" show theirs, and "1,234" does not.
struct DecimalMarks {
  bool point = false;
  bool comma = false;

  bool any() const { return point || comma; }
  void learn(std::string_view text);
};

// A number with a decimal point and no groups of thousands; other text as it is. Gives nothing where `known` does not
// say whether a mark starts the decimals or the last group.
std::optional<std::string> plain_number(std::string text, DecimalMarks known);

}  // namespace streamsim
