#pragma once

// The JSON of `run`, `compare` and `verify`. A result is its metrics, nested by their dotted keys.

#include <string>

#include "report/json/json_writer.h"
#include "report/views.h"
#include "study/answer.h"
#include "study/compare/compare.h"

namespace streamsim {

std::string json_report(const Scenario& scenario, const Result& result, Detail detail);
std::string json_report(const Scenario& scenario, const RunResult& result, Detail detail);
std::string json_report(const Scenario& scenario, const Comparison& comparison, Detail detail);

std::string json_report(const Verdict& verdict);

// For documents that hold results of their own.
void write_result(JsonWriter& json, const Scenario& scenario, const Result& result, Detail detail);
void write_result(JsonWriter& json, const Scenario& scenario, const RunResult& result, Detail detail);

}  // namespace streamsim
