#pragma once

// A model and its step in words, for the heading of a report.

#include <string>

#include "frontends/model/model_facts.h"
#include "frontends/model/spec/model_step.h"
#include "frontends/summary.h"

namespace streamsim {

// The rows on the model, its precision, the workload and the software.
Facts describe_model(const ModelStep& step, const ModelFacts& facts, std::string workload);

std::string describe_workload(const WorkloadSpec& workload);
std::string describe_drafts(const DraftSpec& draft);  // as a further clause, if there are any
std::string describe_layout(const ModelStep& step);   // "tp 8, dp 2 (zero1), pp 4 (1f1b)"
std::string describe(const Precision& precision);     // "fp8, bf16 cache"

}  // namespace streamsim
