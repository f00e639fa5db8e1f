#pragma once

// A simulated step as a Chakra execution trace, which ASTRA-sim reads, and so does a scenario's `chakra`.

#include <functional>
#include <string>

#include "core/text.h"
#include "frontends/result.h"
#include "schedule/setup.h"

namespace streamsim {

// Gives `write` the file of each rank in turn. The result must have its whole timeline. Returns notes on what
// ASTRA-sim will not see as it was simulated.
Words export_chakra(const Setup& setup, const Result& result,
                    const std::function<void(Rank, const std::string& bytes)>& write);

}  // namespace streamsim
