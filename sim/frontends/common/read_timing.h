#pragma once

#include "config/fields.h"
#include "core/text.h"
#include "cost/timing_spec.h"

namespace streamsim {

namespace keys {
extern const Section timing, operator_timing;
}

void read_timing(const Node& node, TimingSpec& timing);  // adds to what is there
Words new_kinds(const TimingSpec& timing);

}  // namespace streamsim
