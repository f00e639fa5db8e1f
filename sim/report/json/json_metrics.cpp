#include "report/json/json_metrics.h"

#include <span>
#include <string_view>
#include <variant>
#include <vector>

namespace streamsim {
namespace {

using MetricRange = std::span<const Metric* const>;

void write_value(JsonWriter& json, const Metric::Value& value) {
  std::visit(
      [&]<class Type>(const Type& held) {
        if constexpr (std::is_same_v<Type, bool>)
          json.boolean(held);
        else if constexpr (std::is_same_v<Type, Metric::EmptyMap>)
          json.literal("{}");
        else
          json.value(held);
      },
      value);
}

// The keys of these metrics agree in their first `known` characters.
void write_level(JsonWriter& json, MetricRange metrics, std::size_t known, bool is_list) {
  while (!metrics.empty()) {
    const std::string_view key = metrics.front()->key;
    const std::size_t dot = key.find('.', known);
    if (!is_list) json.key(key.substr(known, dot - known));
    std::size_t count = 1;
    if (dot == std::string_view::npos) {
      write_value(json, metrics.front()->value);
    } else {
      while (count < metrics.size() && metrics[count]->key.starts_with(key.substr(0, dot + 1))) ++count;
      const bool holds_list = key[dot + 1] == '0';
      const auto write_inside = [&] { write_level(json, metrics.first(count), dot + 1, holds_list); };
      if (holds_list)
        json.array(lines, write_inside);
      else
        json.object(known == 0 ? lines : one_line, write_inside);
    }
    metrics = metrics.subspan(count);
  }
}

}  // namespace

void write_members(JsonWriter& json, const Metrics& metrics) {
  std::vector<const Metric*> written;
  for (const Metric& metric : metrics)
    if (metric.shown != Metric::not_in_json) written.push_back(&metric);
  write_level(json, written, 0, false);
}

}  // namespace streamsim
