#pragma once

// A rewriting in the words of the field, and where each stack has it.

#include "frontends/summary.h"

namespace streamsim {

Facts techniques_of(const Result& result);

}  // namespace streamsim
