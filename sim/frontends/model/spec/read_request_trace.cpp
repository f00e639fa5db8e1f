#include "frontends/model/spec/read_request_trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "config/syntax/csv.h"
#include "config/values.h"

namespace streamsim {
namespace {

// A request whose time is still in seconds from any origin. A double would lose the microseconds of a date.
struct Stamped {
  long double time = 0;
  ServedRequest request;
};

// Seconds ahead of UTC, from what follows a time of day.
std::optional<int> zone_offset(const std::string& zone) {
  if (zone.empty() || zone == "Z" || zone == "UTC") return 0;
  std::string digits = zone.substr(1);
  std::erase(digits, ':');
  if (digits.size() == 2) digits += "00";
  if ((zone[0] != '+' && zone[0] != '-') || digits.size() != 4 ||
      digits.find_first_not_of("0123456789") != std::string::npos)
    return {};
  const int clock = std::stoi(digits);
  return (zone[0] == '-' ? -60 : 60) * (clock / 100 * 60 + clock % 100);
}

// Seconds, or a date and a time of day. The year comes first, as day/month cannot be told from month/day.
long double as_timestamp(const Node& node) {
  if (const std::optional<double> number = parse_number(node.text)) return *number;
  std::string text = node.text;
  std::ranges::replace(text, ',', '.');
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;
  unsigned hour = 0;
  unsigned minute = 0;
  double second = 0;
  int length = 0;
  const int found = std::sscanf(text.c_str(), "%4d%*1[-/]%2u%*1[-/]%2u%*1[ T]%2u:%2u:%lf%n", &year, &month, &day, &hour,
                                &minute, &second, &length);
  const std::chrono::year_month_day date{std::chrono::year(year), std::chrono::month(month), std::chrono::day(day)};
  const std::optional<int> ahead = zone_offset(std::string(trim(text.substr(length))));
  const bool is_clock = hour < 24 && minute < 60 && second >= 0 && second < 61;
  if (found != 6 || year < 1900 || !date.ok() || !is_clock || !ahead)
    refuse_value(node, "seconds, or a time with the year first, such as '2023-11-16 18:15:46.68'");
  return 86'400.0L * std::chrono::sys_days(date).time_since_epoch().count() + (hour * 60 + minute) * 60 + second -
         *ahead;
}

// By our name, or by that of Azure's traces.
const Node& cell_of(const Node& row, const std::array<std::string_view, 3>& names) {
  for (const std::string_view name : names)
    if (const Node* cell = row.find(name)) return *cell;
  refuse(row, fmt::format("this request has no '{}' or '{}'", names[0], names[1]));
}

std::vector<Stamped> read_table(const std::shared_ptr<const Source>& source) {
  std::vector<Stamped> requests;
  for (const Node& row : parse_csv(source, "input_tokens contexttokens context_tokens")) {
    // Only Azure's `timestamp` is known to be in seconds.
    const bool is_azure = row.find("input_tokens") == nullptr;
    const Node* time = row.find(is_azure && row.find("arrival_s") == nullptr ? "timestamp" : "arrival_s");
    const std::int64_t input = as_size(cell_of(row, {"input_tokens", "contexttokens", "context_tokens"}));
    const std::int64_t output = as_size(cell_of(row, {"output_tokens", "generatedtokens", "generated_tokens"}));
    if (!time) refuse(row, fmt::format("this request has no '{}'", is_azure ? "timestamp" : "arrival_s"));
    requests.push_back({as_timestamp(*time), {.input_tokens = input, .output_tokens = output}});
  }
  return requests;
}

std::optional<double> number_in(const nlohmann::json& value) {
  if (value.is_string()) return parse_number(value.get_ref<const std::string&>());
  return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
}

// An id may fill all 64 bits, which a double would round.
std::int64_t block_id(const nlohmann::json& value, const Location& where) {
  if (value.is_number_integer()) return value.get<std::int64_t>();
  const std::optional<double> id = number_in(value);
  if (!id || *id != std::floor(*id) || std::abs(*id) > 0x1p53)
    throw InputError(where, "'hash_ids' must be a list of whole numbers");
  return static_cast<std::int64_t>(*id);
}

Stamped read_json_line(std::string_view line, const Location& where) {
  constexpr Bytes longest{1 << 20};
  if (std::ssize(line) > longest.count) throw InputError(where, "this line passes the limit of " + to_text(longest));
  const auto json = nlohmann::json::parse(line, nullptr, false);
  if (!json.is_object())
    throw InputError(where, "each line of this trace must be one JSON object, with no comment, NaN or spare comma");
  const auto number = [&](const char* key, double least, double most) {
    const std::optional<double> value = json.contains(key) ? number_in(json[key]) : std::nullopt;
    if (!value || *value < least || *value > most)
      throw InputError(where, fmt::format("this request needs '{}', a number from {:g} to {:g}", key, least, most));
    return *value;
  };
  const auto tokens = [&](const char* key) {
    const double count = number(key, 1, limits::size);
    if (count != std::floor(count)) throw InputError(where, fmt::format("'{}' must be a whole number", key));
    return static_cast<std::int64_t>(count);
  };
  Stamped stamped{number("timestamp", 0, 1e15) / 1000.0L,
                  {.input_tokens = tokens("input_length"), .output_tokens = tokens("output_length")}};
  if (const auto ids = json.find("hash_ids"); ids != json.end()) {
    if (!ids->is_array()) throw InputError(where, "'hash_ids' must be a list of whole numbers");
    for (const nlohmann::json& id : *ids) stamped.request.prefix_blocks.push_back(block_id(id, where));
  }
  return stamped;
}

std::vector<Stamped> read_json_lines(const std::shared_ptr<const Source>& source) {
  const std::string_view text = source->text;
  std::vector<Stamped> requests;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    const std::string_view line = trim(text.substr(start, end - start));
    if (!line.empty()) requests.push_back(read_json_line(line, {source, start}));
  }
  return requests;
}

bool is_json(const Source& source) {
  const std::string_view text = trim(source.text);
  return source.name.ends_with(".jsonl") || text.starts_with('{') ||
         (text.starts_with('[') && trim(text.substr(1)).starts_with('{'));
}

}  // namespace

std::vector<ServedRequest> read_request_trace(const std::shared_ptr<const Source>& source) {
  constexpr double longest_s = 5e6;
  std::vector<Stamped> stamped = is_json(*source) ? read_json_lines(source) : read_table(source);
  if (stamped.empty()) throw InputError({source, 0}, "this trace has no requests");
  std::ranges::stable_sort(stamped, {}, &Stamped::time);
  if (stamped.back().time - stamped.front().time > longest_s)
    throw InputError({source, 0}, fmt::format("this trace passes the limit of {:g} s from first to last", longest_s));
  std::vector<ServedRequest> requests;
  for (Stamped& each : stamped) {
    each.request.arrival = from_seconds(static_cast<double>(each.time - stamped.front().time));
    requests.push_back(std::move(each.request));
  }
  return requests;
}

}  // namespace streamsim
