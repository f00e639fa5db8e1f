#pragma once

// The reports of `calibrate --software`.

#include <string>

#include "core/page.h"
#include "study/fit_software/fit_software.h"

namespace streamsim {

std::string software_fit_text(const SoftwareFit& fit);
std::string software_fit_json(const SoftwareFit& fit);
std::string software_fit_csv(const SoftwareFit& fit);  // a row for each measured value
Page software_fit_page(const SoftwareFit& fit);

Words software_fit_warnings(const SoftwareFit& fit);  // its own, and those of its runs

}  // namespace streamsim
