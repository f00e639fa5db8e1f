#pragma once

#include "core/error.h"
#include "core/limits.h"
#include "frontends/model/spec/serving.h"

namespace streamsim {

// What a trace calls the columns of its table, or the keys of its JSON lines.
struct TraceColumns {
  std::string arrival;
  std::string input_tokens;
  std::string output_tokens;
  std::string prefix_blocks;
  Time time_unit = from_seconds(1);
  std::int64_t block_tokens = 512;
};

struct RequestTrace {
  std::vector<ServedRequest> requests;  // in the order of arrival, which counts from the first
  std::int64_t skipped = 0;             // as they have no input or no output
  std::int64_t block_tokens = 512;
};

// From a table or from JSON lines. With no `columns`, its layout must be a known one. Only the first `most` are kept.
RequestTrace read_request_trace(const std::shared_ptr<const Source>& source,
                                const std::optional<TraceColumns>& columns = {}, std::int64_t most = limits::size);

}  // namespace streamsim
