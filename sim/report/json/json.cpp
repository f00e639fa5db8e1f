#include "report/json/json.h"

#include "report/json/json_metrics.h"
#include "report/json/json_operators.h"

namespace streamsim {
namespace {

constexpr int format_version = 1;
using Ranges = std::vector<std::pair<std::string_view, Range>>;  // by dotted key

void write_ranges(JsonWriter& json, const Ranges& ranges) {
  json.key("ranges").object(lines, [&] {
    for (const auto& [key, range] : ranges) json.key(key).value(std::vector{range.low, range.high});
  });
}

void write_common_keys(JsonWriter& json, const Scenario& scenario, const Metrics& metrics, const Words& warnings) {
  json.key("version").value(format_version);
  json.key("name").value(scenario.name);
  write_members(json, metrics);
  Ranges ranges;
  for (const Metric& metric : metrics)
    if (metric.range) ranges.emplace_back(metric.key, *metric.range);
  write_ranges(json, ranges);
  json.key("warnings").value(warnings, lines);
}

}  // namespace

void write_result(JsonWriter& json, const Scenario& scenario, const Result& result, Detail detail) {
  json.object(lines, [&] {
    write_common_keys(json, scenario, metrics_of(scenario, result, detail), result.warnings);
    if (detail == Detail::every_operator) write_every_operator(json, result);
  });
}

void write_result(JsonWriter& json, const Scenario& scenario, const RunResult& result, Detail detail) {
  const auto* serving = std::get_if<ServingResult>(&result);
  if (!serving) return write_result(json, scenario, std::get<Result>(result), detail);
  json.object(lines, [&] { write_common_keys(json, scenario, metrics_of(scenario, result), serving->warnings); });
}

std::string json_report(const Scenario& scenario, const Result& result, Detail detail) {
  JsonWriter json;
  write_result(json, scenario, result, detail);
  return std::move(json).finish();
}

std::string json_report(const Scenario& scenario, const RunResult& result, Detail detail) {
  JsonWriter json;
  write_result(json, scenario, result, detail);
  return std::move(json).finish();
}

std::string json_report(const Scenario& scenario, const Comparison& comparison, Detail detail) {
  JsonWriter json;
  json.object(lines, [&] {
    write_result(json.key("single"), scenario, comparison.single, detail);
    write_result(json.key("multi"), scenario, comparison.multi, detail);
    json.key("speedup").value(comparison.speedup());
    write_ranges(json, {{"speedup", comparison.speedup_range}});
    if (comparison.break_even_slowdown) json.key("break_even_slowdown").value(*comparison.break_even_slowdown);
    json.key("candidates").array(lines, [&] {
      for (const Candidate& candidate : comparison.multi.candidates) {
        json.object(one_line, [&] {
          json.key("name").value(candidate.name);
          json.key("makespan_s").value(candidate.makespan);
          json.key("fits").boolean(candidate.fits);
        });
      }
    });
  });
  return std::move(json).finish();
}

std::string json_report(const Verdict& verdict) {
  JsonWriter json;
  json.object(lines, [&] {
    json.key("safe").boolean(verdict.safe());
    json.key("hazards").value(verdict.hazards, lines);
    json.key("redundant").value(verdict.redundant, lines);
  });
  return std::move(json).finish();
}

}  // namespace streamsim
