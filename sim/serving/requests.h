#pragma once

#include <vector>

#include "frontends/model/spec/serving.h"

namespace streamsim {

// In order of arrival, from time 0. Throws ScenarioError where there is too much to simulate in steps of
// `max_chunk` tokens.
std::vector<ServedRequest> make_requests(const RequestsSpec& spec, std::int64_t max_chunk);

}  // namespace streamsim
