#include "config/quantities.h"

#include <fmt/core.h>

#include <array>
#include <span>

#include "config/fields.h"
#include "config/values.h"

namespace streamsim {
namespace {

struct Factor {
  std::string_view spellings;  // parted by spaces
  double value = 1;
};

// Letter case matters, because Gb/s is an eighth of GB/s.
struct Dimension {
  std::string_view example;
  std::span<const Factor> prefixes;
  std::span<const Factor> units;
  double least;
  double most;
  std::string_view range;
};

constexpr auto large = std::to_array<Factor>({{"k K", 1e3},
                                              {"M", 1e6},
                                              {"G", 1e9},
                                              {"T", 1e12},
                                              {"P", 1e15},
                                              {"Ki", 0x1p10},
                                              {"Mi", 0x1p20},
                                              {"Gi", 0x1p30},
                                              {"Ti", 0x1p40}});
constexpr auto small = std::to_array<Factor>({{"m", 1e-3}, {"u \u00B5 \u03BC", 1e-6}, {"n", 1e-9}, {"p", 1e-12}});

constexpr auto time_units = std::to_array<Factor>({{"s sec", 1}, {"min", 60}, {"h", 3600}});
constexpr auto size_units = std::to_array<Factor>({{"B", 1}});
constexpr auto bandwidth_units = std::to_array<Factor>({{"B/s Bps", 1}, {"b/s bps bit/s", 0.125}});
constexpr auto op_rate_units = std::to_array<Factor>({{"FLOP/s FLOPS FLOPs FLOPs/s flop/s flops OP/s OPS", 1}});
constexpr auto frequency_units = std::to_array<Factor>({{"/s", 1}, {"/min", 1.0 / 60}, {"/h", 1.0 / 3600}});

constexpr Dimension frequencies{"40/s", large, frequency_units, 1e-6, 1e9, "from 1e-6/s to 1e9/s"};
constexpr Dimension times{"5 us", small, time_units, 0, 1e6, "from 0 s to 1e6 s"};
constexpr Dimension sizes{"80 GiB", large, size_units, 0, 1e18, "from 0 B to 1000 PB"};
constexpr Dimension bandwidths{"450 GB/s' or '400 Gb/s", large, bandwidth_units, 1, 1e21, "from 1 B/s to 1e6 PB/s"};
constexpr Dimension op_rates{"989 TFLOP/s", large, op_rate_units, 1, 1e24, "from 1 FLOP/s to 1e9 PFLOP/s"};

std::optional<double> lookup(std::span<const Factor> factors, std::string_view word) {
  for (const Factor& factor : factors)
    if (has_word(factor.spellings, word)) return factor.value;
  return std::nullopt;
}

std::optional<double> scale_of(std::string_view unit, const Dimension& dimension) {
  constexpr std::size_t longest_prefix = 2;
  for (std::size_t cut = 0; cut <= longest_prefix && cut < unit.size(); ++cut) {
    const std::optional<double> prefix = cut == 0 ? 1 : lookup(dimension.prefixes, unit.substr(0, cut));
    const std::optional<double> base = lookup(dimension.units, unit.substr(cut));
    if (prefix && base) return *prefix * *base;
  }
  return std::nullopt;
}

double as_quantity(const Node& node, const Dimension& dimension) {
  const std::string_view text = node.text;
  const std::size_t cut = std::min(text.find_first_not_of(" +-._0123456789eE"), text.size());
  const std::optional<double> number = parse_number(text.substr(0, cut));
  const std::string_view unit = trim(text.substr(cut));
  const std::optional<double> scale = number == 0 && unit.empty() ? 1 : scale_of(unit, dimension);
  if (!number || !scale) refuse_value(node, fmt::format("a number with a unit, such as '{}'", dimension.example));
  const double value = *number * *scale;
  if (value < dimension.least || value > dimension.most) refuse_value(node, dimension.range);
  return value;
}

}  // namespace

Time as_time(const Node& node) { return from_seconds(as_quantity(node, times)); }

Bytes as_bytes(const Node& node) {
  if (takes_bare_count(node.key) && parse_number(node.text))
    return {Count{0, static_cast<std::int64_t>(sizes.most)}(node)};
  return {checked_round(as_quantity(node, sizes))};
}

Bandwidth as_bandwidth(const Node& node) { return {as_quantity(node, bandwidths)}; }
double as_frequency(const Node& node) { return as_quantity(node, frequencies); }
OpRate as_op_rate(const Node& node) { return {as_quantity(node, op_rates)}; }

std::string unit_pattern(Quantity quantity) {
  const auto any_of = [](std::span<const Factor> factors) {
    Words all;
    for (const Factor& factor : factors) all.push_back(join(split(factor.spellings, ' '), "|"));
    return join(all, "|");
  };
  const Dimension* dimension =
      std::array{&times, &sizes, &bandwidths, &frequencies, &op_rates}.at(static_cast<std::size_t>(quantity));
  return fmt::format("({})?({})", any_of(dimension->prefixes), any_of(dimension->units));
}

bool takes_bare_count(std::string_view key) { return key == "bytes" || key.ends_with("_bytes"); }

}  // namespace streamsim
