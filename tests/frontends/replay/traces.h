#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <string>

#include "cli/invoke.h"
#include "core/text.h"
#include "scenario/document.h"
#include "scenario/simulate.h"

// Hand-made profiler traces. Times are in microseconds, and `more` is further arguments, each after a comma.
#include "frontends/replay/replay_summary.h"

namespace streamsim::traces {

inline std::string event(const std::string& category, const std::string& name, int start, int length,
                         const std::string& arguments) {
  return fmt::format(R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": 0, "ts": {}, "dur": {}, "args": {{{}}}}})",
                     category, name, start, length, arguments);
}

inline std::string kernel(const std::string& name, int stream, int start, int length, int correlation = -1,
                          const std::string& more = "") {
  return event("kernel", name, start, length,
               fmt::format(R"("stream": {}, "correlation": {}{})", stream, correlation, more));
}

inline std::string call(const std::string& name, int correlation, int start, int length = 0) {
  return event("cuda_runtime", name, start, length, fmt::format(R"("correlation": {})", correlation));
}

inline std::string launch(int correlation, int start) { return call("cudaLaunchKernel", correlation, start); }

inline std::string trace(const Words& events, int rank = 0) {
  return fmt::format(R"({{"distributedInfo": {{"rank": {}, "world_size": 2}}, "traceEvents": [{}]}})", rank,
                     join(events));
}

inline Result replay_path(const std::string& path, const Words& settings = {}) {
  return simulate(Document::from_text("replay: " + path, settings).scenario());
}

inline Result replay(const std::string& text, const Words& settings = {}) {
  const ScratchFolder folder;
  return replay_path(folder.write("trace.json", text), settings);
}

inline Time span(const std::string& text, const Words& settings = {}) { return replay(text, settings).makespan(); }

inline auto warns(const std::string& part) { return ::testing::Contains(::testing::HasSubstr(part)); }

inline const ReplayFacts& facts_of(const Result& result) {
  return dynamic_cast<const ReplaySummary&>(*result.summary).facts();
}

}  // namespace streamsim::traces
