#include "core/metrics.h"

#include <algorithm>

#include <fmt/core.h>
#include "core/format.h"

namespace streamsim {

std::optional<double> Metric::number() const {
  if (const auto* count = std::get_if<std::int64_t>(&value)) return static_cast<double>(*count);
  if (const auto* amount = std::get_if<double>(&value)) return *amount;
  if (const auto* time = std::get_if<Time>(&value)) return seconds(*time);
  if (const auto* bytes = std::get_if<Bytes>(&value)) return bytes->real();
  return {};
}

std::string Metric::text() const {
  if (const auto* count = std::get_if<std::int64_t>(&value)) return with_commas(*count);
  if (const auto* time = std::get_if<Time>(&value))
    return to_text(range && range->high > range->low ? from_seconds(range->rounded(seconds(*time))) : *time);
  if (const auto* bytes = std::get_if<Bytes>(&value)) return to_text(*bytes);
  if (const auto* word = std::get_if<std::string>(&value)) return *word;
  const double amount = range.value_or(Range{}).rounded(std::get<double>(value));
  if (unit == in_percent && range) return fmt::format("{:.3g}%", 100 * amount);
  return unit == in_percent ? percent(amount) : unit == in_dollars ? dollars(amount) : rounded(amount);
}

std::string Metric::range_text() const {
  if (!range || range->high <= range->low) return "";
  const auto end_at = [&](double end) {
    Metric bound = *this;
    bound.value = std::holds_alternative<Time>(value) ? Value(from_seconds(end)) : Value(end);
    return bound.text();
  };
  const std::string low = end_at(range->low);
  const std::string high = end_at(range->high);
  const std::size_t space = high.rfind(' ');
  const bool shares_unit = space != std::string::npos && low.ends_with(high.substr(space));
  return fmt::format("{} to {}", shares_unit ? low.substr(0, low.rfind(' ')) : low, high);
}

void Metrics::add(std::string_view prefix, std::vector<Metric> metrics) { add_after("", prefix, std::move(metrics)); }

void Metrics::add_after(std::string_view earlier, std::string_view prefix, std::vector<Metric> metrics) {
  auto place = list_.end();
  while (place != list_.begin() && !std::prev(place)->key.starts_with(earlier)) --place;
  for (Metric& metric : metrics) metric.key.insert(0, prefix);
  list_.insert(place, std::make_move_iterator(metrics.begin()), std::make_move_iterator(metrics.end()));
}

const Metric* Metrics::find(std::string_view key) const {
  const auto found = std::ranges::find(list_, key, &Metric::key);
  return found == list_.end() ? nullptr : &*found;
}

Metric& Metrics::at(std::string_view key) {
  return list_.at(std::ranges::find(list_, key, &Metric::key) - list_.begin());
}

std::optional<double> Metrics::number(std::string_view key) const {
  const Metric* metric = find(key);
  return metric ? metric->number() : std::nullopt;
}

}  // namespace streamsim
