#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <sstream>

#include "scenario/csv.h"
#include "scenario/quantities.h"
#include "scenario/read_serving.h"
#include "scenario/source.h"
#include "scenario/values.h"

namespace streamsim {
namespace {

constexpr Count as_request_count{.most = 2'000'000};

// A request whose time is still in seconds from any origin. A double would lose the microseconds of a date.
struct Stamped {
  long double time = 0;
  ServedRequest request;
};

// Seconds, or a date and a time of day.
long double as_timestamp(const Node& node) {
  if (const std::optional<double> number = parse_number(node.text)) return *number;
  std::string text = node.text;
  std::ranges::replace_if(text, [](char c) { return c == '-' || c == ':' || c == 'T'; }, ' ');
  std::istringstream parts(text);
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;
  double hour = 0;
  double minute = 0;
  double second = 0;
  parts >> year >> month >> day >> hour >> minute >> second;
  const std::chrono::year_month_day date{std::chrono::year(year), std::chrono::month(month), std::chrono::day(day)};
  if (!parts || !date.ok() || hour >= 24 || minute >= 60 || second >= 61)
    refuse_value(node, "seconds, or a time such as '2023-11-16 18:15:46.68'");
  return 86'400.0L * std::chrono::sys_days(date).time_since_epoch().count() + (hour * 60 + minute) * 60 + second;
}

std::vector<Stamped> read_table(const std::shared_ptr<const Source>& source) {
  const bool is_azure =
      canonical(source->text.substr(0, source->text.find('\n'))).find("contexttokens") != std::string::npos;
  std::vector<Stamped> requests;
  for (const Node& row : parse_csv(source, is_azure ? "contexttokens" : "input_tokens")) {
    const auto cell = [&](std::string_view column) -> const Node& {
      if (!row.find(column)) refuse(row, fmt::format("this request has no '{}'", column));
      return *row.find(column);
    };
    requests.push_back({as_timestamp(cell(is_azure ? "timestamp" : "arrival_s")),
                        {.input_tokens = as_size(cell(is_azure ? "contexttokens" : "input_tokens")),
                         .output_tokens = as_size(cell(is_azure ? "generatedtokens" : "output_tokens"))}});
  }
  return requests;
}

Stamped read_json_line(std::string_view line, const Location& where) {
  const auto json = nlohmann::json::parse(line, nullptr, false);
  if (!json.is_object()) throw InputError(where, "each line of this trace must be one JSON object");
  const auto number = [&](const char* key, double least, double most) {
    const auto value = json.find(key);
    if (value == json.end() || !value->is_number() || value->get<double>() < least || value->get<double>() > most)
      throw InputError(where, fmt::format("this request needs '{}', a number from {:g} to {:g}", key, least, most));
    return value->get<double>();
  };
  Stamped stamped{number("timestamp", 0, 1e15) / 1000.0L,
                  {.input_tokens = std::llround(number("input_length", 1, limits::size)),
                   .output_tokens = std::llround(number("output_length", 1, limits::size))}};
  if (const auto ids = json.find("hash_ids"); ids != json.end()) {
    if (!ids->is_array() || !std::ranges::all_of(*ids, &nlohmann::json::is_number_integer))
      throw InputError(where, "'hash_ids' must be a list of whole numbers");
    ids->get_to(stamped.request.prefix_blocks);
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

std::vector<ServedRequest> read_trace(const Node& file) {
  constexpr double longest_s = 5e6;
  const auto source =
      read_file(std::filesystem::path(file.source ? file.source->folder : "") / as_text(file), file.where());
  std::vector<Stamped> stamped = trim(source->text).starts_with('{') ? read_json_lines(source) : read_table(source);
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

Lengths read_lengths(const Node& node) {
  if (!node.is_map()) return {as_size(node), as_size(node)};
  const Fields fields(node, keys::lengths);
  Lengths lengths{.most = limits::size};
  if (fields.find_any("mean deviation")) {
    lengths.mean = static_cast<double>(as_size(fields.need("mean")));
    lengths.deviation = static_cast<double>(as_size_or_zero(fields.need("deviation")));
  } else {
    fields.need("max");
  }
  fields.read("min", lengths.least, as_size);
  fields.read("max", lengths.most, Count{.least = lengths.least});
  return lengths;
}

double as_scale(const Node& node) {
  const double scale = as_number(node);
  if (scale <= 0) refuse_value(node, "a number above 0");
  return scale;
}

}  // namespace

RequestsSpec read_requests(const Node& node) {
  const Fields fields(node, keys::requests);
  RequestsSpec spec;
  fields.read("concurrency", spec.concurrency, as_size);
  if (const Node* paced = fields.find_any("rate rate_scale"); paced != nullptr && spec.concurrency)
    refuse(*paced,
           fmt::format("{} cannot go with 'concurrency', which sends a request when one ends", quote(paced->key)));
  if (const Node* file = fields.find("file")) {
    if (const Node* drawn = fields.find_any("input_tokens output_tokens shared_prefix rate seed"))
      refuse(*drawn, fmt::format("{} cannot go with 'file', which has the times and the lengths; 'rate_scale' speeds "
                                 "it up",
                                 quote(drawn->key)));
    spec.trace = std::make_shared<const std::vector<ServedRequest>>(read_trace(*file));
    spec.count = std::ssize(*spec.trace);
    fields.read("count", spec.count, Count{.most = spec.count});
    fields.read("rate_scale", spec.rate_scale, as_scale);
    return spec;
  }
  if (const Node* scale = fields.find("rate_scale")) refuse(*scale, "'rate_scale' needs a 'file'; give a 'rate'");
  spec.count = as_request_count(fields.need("count"));
  spec.input_tokens = read_lengths(fields.need("input_tokens"));
  spec.output_tokens = read_lengths(fields.need("output_tokens"));
  fields.read("shared_prefix", spec.shared_prefix, Count{0, spec.input_tokens.most});
  fields.read("rate", spec.rate, as_frequency);
  fields.read("seed", spec.seed, as_size_or_zero);
  return spec;
}

}  // namespace streamsim
