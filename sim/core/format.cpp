#include "core/format.h"

#include <fmt/core.h>

#include <cmath>

#include "core/text.h"

namespace streamsim {

std::string rounded(double amount) {
  return amount < 100    ? fmt::format("{:.3g}", amount)
         : amount < 1e15 ? with_commas(std::llround(amount))
                         : fmt::format("{:.4g}", amount);
}

std::string percent(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

std::string dollars(double amount) {
  if (amount >= 10'000) return "$" + rounded(amount);
  return amount < 1 ? fmt::format("${:.3g}", amount) : fmt::format("${:.2f}", amount);
}

std::vector<std::size_t> rows_at_the_ends(std::size_t count) {
  constexpr std::size_t at_each_end = 8;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < count; ++row)
    if (row < at_each_end || count - row <= at_each_end) rows.push_back(row);
  return rows;
}

}  // namespace streamsim
