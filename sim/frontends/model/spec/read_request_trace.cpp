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

constexpr std::string_view known_layouts =
    "Known are CSV with arrival_s, input_tokens and output_tokens, the CSV of Azure, Vidur and BurstGPT, and the JSON "
    "lines of Mooncake and Bailian. Name any other's columns in workload.requests.columns";

// A table's layout is told by its column of input tokens.
const std::vector<TraceColumns>& table_layouts() {
  static const std::vector<TraceColumns> layouts{{"arrival_s", "input_tokens", "output_tokens"},
                                                 {"timestamp", "contexttokens", "generatedtokens"},
                                                 {"timestamp", "context_tokens", "generated_tokens"},
                                                 {"arrived_at", "num_prefill_tokens", "num_decode_tokens"},
                                                 {"timestamp", "request_tokens", "response_tokens"}};
  return layouts;
}

std::string column_name(std::string name) {
  std::ranges::replace(name, ' ', '_');
  return canonical(name);
}

// Some traces hash each block alone, and a block is the same only after the same blocks.
void add_block(ServedRequest& request, std::int64_t id) {
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
  const std::uint64_t before = request.prefix_blocks.empty() ? 1 : request.prefix_blocks.back();
  request.prefix_blocks.push_back(
      static_cast<std::int64_t>((before ^ before >> 29U) * odd + static_cast<std::uint64_t>(id)));
}

Stamped read_row(const Node& row, const std::vector<TraceColumns>& layouts) {
  const auto cell = [&](std::string TraceColumns::* column, const TraceColumns& layout) -> const Node& {
    if (const Node* own = row.find(column_name(layout.*column))) return *own;
    // Only a known layout's `timestamp` is known to be in seconds.
    for (const TraceColumns& other : layouts)
      if (const Node* found = row.find(other.*column); found != nullptr && found->key != "timestamp") return *found;
    refuse(row, fmt::format("this request has no '{}'", layout.*column));
  };
  const auto has_input = [&](const TraceColumns& each) { return row.find(column_name(each.input_tokens)) != nullptr; };
  const auto found = std::ranges::find_if(layouts, has_input);
  const TraceColumns& layout = found == layouts.end() ? layouts.front() : *found;
  Stamped stamped{.request = {.input_tokens = as_size_or_zero(cell(&TraceColumns::input_tokens, layout)),
                              .output_tokens = as_size_or_zero(cell(&TraceColumns::output_tokens, layout))}};
  const Node& time = cell(&TraceColumns::arrival, layout);
  stamped.time = as_timestamp(time) * (parse_number(time.text) ? layout.time_unit.count / 1e12L : 1);
  if (const Node* ids = row.find(column_name(layout.prefix_blocks))) {
    std::string text = ids->text;
    std::ranges::replace_if(
        text, [](char each) { return std::string_view("[],;").find(each) != std::string_view::npos; }, ' ');
    for (const std::string& id : split(text, ' '))
      if (!id.empty()) add_block(stamped.request, static_cast<std::int64_t>(std::hash<std::string>{}(id)));
  }
  return stamped;
}

std::vector<Stamped> read_table(const std::shared_ptr<const Source>& source, const std::vector<TraceColumns>& layouts) {
  Words landmarks;
  for (const TraceColumns& layout : layouts) landmarks.push_back(column_name(layout.input_tokens));
  const std::string top = column_name(source->text.substr(0, std::size_t{2} << 20U));
  if (std::ranges::none_of(landmarks, [&](const std::string& name) { return top.find(name) != std::string::npos; }))
    throw InputError({source, 0},
                     fmt::format("this trace has no column '{}'. {}", layouts.front().input_tokens, known_layouts));
  std::vector<Stamped> requests;
  for (const Node& row : parse_csv(source, join(landmarks, " "))) requests.push_back(read_row(row, layouts));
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
    throw InputError(where, "the ids of a prompt's blocks must be whole numbers");
  return static_cast<std::int64_t>(*id);
}

// The first line settles the layout, if none is given. Bailian's has Mooncake's keys, with other units.
Stamped read_json_line(std::string_view line, const Location& where, std::optional<TraceColumns>& layout) {
  constexpr Bytes longest{1 << 20};
  if (std::ssize(line) > longest.count) throw InputError(where, "this line passes the limit of " + to_text(longest));
  const auto json = nlohmann::json::parse(line, nullptr, false);
  if (!json.is_object())
    throw InputError(where, "each line of this trace must be one JSON object, with no comment, NaN or spare comma");
  if (!layout) {
    if (!json.contains("input_length"))
      throw InputError(where, fmt::format("this request has no 'input_length'. {}", known_layouts));
    const bool is_bailian = json.contains("chat_id");
    layout = {"timestamp",          "input_length", "output_length", "hash_ids", from_seconds(is_bailian ? 1 : 1e-3),
              is_bailian ? 16 : 512};
  }
  const auto number = [&](const std::string& key, double least, double most) {
    const std::optional<double> value = json.contains(key) ? number_in(json[key]) : std::nullopt;
    if (!value || *value < least || *value > most)
      throw InputError(where, fmt::format("this request needs '{}', a number from {:g} to {:g}", key, least, most));
    return *value;
  };
  const auto tokens = [&](const std::string& key) {
    const double count = number(key, 0, limits::size);
    if (count != std::floor(count)) throw InputError(where, fmt::format("'{}' must be a whole number", key));
    return static_cast<std::int64_t>(count);
  };
  Stamped stamped{number(layout->arrival, 0, 1e19) * (layout->time_unit.count / 1e12L),
                  {.input_tokens = tokens(layout->input_tokens), .output_tokens = tokens(layout->output_tokens)}};
  if (const auto ids = json.find(layout->prefix_blocks); ids != json.end()) {
    if (!ids->is_array())
      throw InputError(where, fmt::format("'{}' must be a list of whole numbers", layout->prefix_blocks));
    for (const nlohmann::json& id : *ids) add_block(stamped.request, block_id(id, where));
  }
  return stamped;
}

std::vector<Stamped> read_json_lines(const std::shared_ptr<const Source>& source, std::optional<TraceColumns>& layout) {
  const std::string_view text = source->text;
  std::vector<Stamped> requests;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    const std::string_view line = trim(text.substr(start, end - start));
    if (!line.empty()) requests.push_back(read_json_line(line, {source, start}, layout));
  }
  return requests;
}

// Ids that do not fit the prompts mean that the layout is another, perhaps with another unit of time too.
void check_blocks(const std::vector<Stamped>& requests, const TraceColumns& layout, bool is_named,
                  const Location& where) {
  double ids = 0;
  double room = 0;
  for (const Stamped& each : requests) {
    ids += static_cast<double>(each.request.prefix_blocks.size());
    room += static_cast<double>(ceil_div(each.request.input_tokens, layout.block_tokens) + 1);
  }
  if (is_named && !layout.prefix_blocks.empty() && ids == 0 && !requests.empty())
    throw InputError(where, fmt::format("no request of this trace has any '{}'", layout.prefix_blocks));
  if (ids > 2 * room)
    throw InputError(where,
                     fmt::format("this trace has too many '{}' for blocks of {} tokens; give its block_tokens and "
                                 "time_unit in workload.requests.columns",
                                 layout.prefix_blocks, layout.block_tokens));
}

bool is_json(const Source& source) {
  const std::string_view text = trim(source.text);
  return source.name.ends_with(".jsonl") || text.starts_with('{') ||
         (text.starts_with('[') && trim(text.substr(1)).starts_with('{'));
}

}  // namespace

RequestTrace read_request_trace(const std::shared_ptr<const Source>& source, const std::optional<TraceColumns>& columns,
                                std::int64_t most) {
  constexpr double longest_s = 5e6;
  std::optional<TraceColumns> layout = columns;
  std::vector<Stamped> stamped = is_json(*source)
                                     ? read_json_lines(source, layout)
                                     : read_table(source, columns ? std::vector{*columns} : table_layouts());
  RequestTrace trace{.block_tokens = layout.value_or(TraceColumns{}).block_tokens};
  if (layout) check_blocks(stamped, *layout, columns.has_value(), {source, 0});
  std::ranges::stable_sort(stamped, {}, &Stamped::time);
  long double start = 0;
  for (Stamped& each : stamped) {
    if (std::ssize(trace.requests) == most) break;
    if (each.request.input_tokens == 0 || each.request.output_tokens == 0) {
      ++trace.skipped;
      continue;
    }
    if (trace.requests.empty()) start = each.time;
    if (each.time - start > longest_s)
      throw InputError(
          {source, 0},
          fmt::format("this trace passes the limit of {:g} s from first to last; 'count' can take the {} before that",
                      longest_s, counted(std::ssize(trace.requests), "request")));
    each.request.arrival = from_seconds(static_cast<double>(each.time - start));
    trace.requests.push_back(std::move(each.request));
  }
  if (trace.requests.empty())
    throw InputError({source, 0}, trace.skipped > 0 ? "this trace has no requests with both input and output"
                                                    : "this trace has no requests");
  return trace;
}

}  // namespace streamsim
