#pragma once

#include <string>

#include "report/views.h"

namespace streamsim {

// A section that draws a training step with a row for each stage; nothing where there is no pipeline.
std::string pipeline_picture(const Scenario& scenario, const Result& result);

}  // namespace streamsim
