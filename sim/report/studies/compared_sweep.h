#pragma once

// The reports of `compare` over a sweep.

#include <string>

#include "core/page.h"
#include "frontends/summary.h"
#include "study/compare/compare_sweep.h"

namespace streamsim {

std::string compared_sweep_text(const ComparedSweep& sweep);
Page compared_sweep_page(const ComparedSweep& sweep);

// The sweep must have been run with describe_comparison.
std::string compared_sweep_json(const ComparedSweep& sweep);
DescribeComparison describe_comparison(Detail detail);

Words warnings_of(const ComparedSweep& sweep);  // each once

}  // namespace streamsim
