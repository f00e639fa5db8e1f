#pragma once

// The reports of `validate`.
#include <string>

#include "report/html/page.h"
#include "report/json/json_writer.h"
#include "study/validate/validate.h"

namespace streamsim {

std::string validation_text(const Validation& validation);
std::string validation_json(const Validation& validation);
std::string validation_csv(const Validation& validation);  // a row for each measured value
Page validation_page(const Validation& validation);

// Parts of the JSON: all its members, and one object of scores by key.
void write_validation(JsonWriter& json, const Validation& validation);
void write_scores(JsonWriter& json, const std::vector<KeyScore>& scores);

// Why runs were refused, and then each distinct warning with the runs that have it.
Words validation_warnings(const Validation& validation);

// What the text and the page both show, so that they cannot differ.
std::string_view name_of(RunStatus status);
std::string source_label(const std::string& source);
Page::Unit unit_of_key(std::string_view key);

std::string validation_tally(const Validation& validation);  // "12 runs are scored."

Page::Table errors_by_key(const Validation& validation);
Page::Table errors_by_source(const Validation& validation);  // empty where all runs have one source
Page::Table errors_by_run(const Validation& validation);

}  // namespace streamsim
