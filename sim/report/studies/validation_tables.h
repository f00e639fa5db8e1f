#pragma once

// What the text and the page of a validation both show, so that they cannot differ.
#include <string>
#include <string_view>

#include "report/html/page.h"
#include "study/validate/validate.h"

namespace streamsim {

std::string_view name_of(RunStatus status);
std::string source_label(const std::string& source);
Page::Unit unit_of_key(std::string_view key);

std::string validation_tally(const Validation& validation);  // "12 runs are scored."

Page::Table errors_by_key(const Validation& validation);
Page::Table errors_by_source(const Validation& validation);  // empty where all runs have one source
Page::Table errors_by_run(const Validation& validation);

}  // namespace streamsim
