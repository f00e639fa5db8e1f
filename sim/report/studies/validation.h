#pragma once

// The reports of `validate`.
#include <string>

#include "report/html/page.h"
#include "study/validate/validate.h"

namespace streamsim {

std::string validation_text(const Validation& validation);
std::string validation_json(const Validation& validation);
std::string validation_csv(const Validation& validation);  // a row for each measured value
Page validation_page(const Validation& validation);

// Why runs were refused, and then each distinct warning with the runs that have it.
Words validation_warnings(const Validation& validation);

}  // namespace streamsim
