#pragma once

#include <memory>
#include <vector>

#include "core/error.h"
#include "frontends/model/spec/serving.h"

namespace streamsim {

// From a table or from JSON lines. In the order of arrival, which counts from the first.
std::vector<ServedRequest> read_request_trace(const std::shared_ptr<const Source>& source);

}  // namespace streamsim
