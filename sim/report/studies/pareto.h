#pragma once

// The reports of `pareto`.
#include <string>

#include "core/page.h"
#include "study/pareto/pareto.h"

namespace streamsim {

std::string text_report(const Frontier& frontier);
std::string json_report(const Frontier& frontier);
std::string csv_report(const Frontier& frontier);  // a row for each point of each curve
Page pareto_page(const Frontier& frontier);        // the caller adds the scenario's text and the warnings

}  // namespace streamsim
