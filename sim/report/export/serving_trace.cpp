// A serving run in the Trace Event format: a process for each replica, with a slice for each step.
#include <fmt/core.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontends/model/spec/model_step.h"
#include "report/json/json_writer.h"
#include "report/serving.h"
#include "serving/serving_summary.h"

namespace streamsim {
namespace {

class ServingTrace {
 public:
  ServingTrace(JsonWriter& json, bool shows_each_step) : json_(json), shows_each_step_(shows_each_step) {}

  void add_replica(const std::string& name, const std::vector<StepRun>& runs) {
    ++process_;
    add_event("M", "process_name", 0, {}, [&] { json_.key("name").value(name); });
    for (const StepRun& run : runs) {
      const std::int64_t each = shows_each_step_ ? 1 : run.steps;
      for (std::int64_t step = 0; step < run.steps; step += each) add_slice(run, step, each);
      add_event("C", "queue", 0, run.start, [&] { json_.key("requests").value(run.queued); });
      add_event("C", "cache", 0, run.start, [&] { json_.key("share_in_use").value(run.cache_in_use); });
    }
  }

 private:
  // Whole nanoseconds, so that a slice ends where the next starts.
  static std::int64_t rounded_ns(Time time) { return time.count / 1000; }
  static std::string as_us(std::int64_t ns) { return fmt::format("{}.{:03}", ns / 1000, ns % 1000); }

  void add_event(std::string_view phase, std::string_view name, int batch, Time start,
                 const std::function<void()>& args, std::optional<Time> end = {}) {
    json_.object(JsonWriter::one_line, [&] {
      json_.key("ph").value(phase);
      json_.key("name").value(name);
      json_.key("pid").value(process_);
      json_.key("tid").value(batch + 1);
      json_.key("ts").literal(as_us(rounded_ns(start)));
      if (end) json_.key("dur").literal(as_us(rounded_ns(*end) - rounded_ns(start)));
      json_.key("args").object(JsonWriter::one_line, args);
    });
  }

  void add_slice(const StepRun& run, std::int64_t first, std::int64_t steps) {
    const char* with_prompts = run.decodes > 0 ? "mixed" : "prefill";
    const auto args = [&] {
      json_.key("steps").value(steps);
      json_.key("decodes").value(run.decodes);
      json_.key("prompts").value(run.prompts);
      json_.key("prompt_tokens").value(run.prompt_tokens);
    };
    add_event("X", run.prompts > 0 ? with_prompts : "decode", run.batch, run.start_of(first), args,
              run.start_of(first + steps));
  }

  JsonWriter& json_;
  bool shows_each_step_;
  int process_ = 0;
};

}  // namespace

std::string trace_report(const Scenario& scenario, const ServingResult& serving) {
  constexpr std::int64_t most_steps = 500'000;  // beyond which equal steps share a slice
  std::int64_t steps = 0;
  for (const PoolUse& pool : serving.pools) steps += pool.steps;
  JsonWriter json;
  json.object(JsonWriter::lines, [&] {
    json.key("traceEvents").array(JsonWriter::lines, [&] {
      ServingTrace trace(json, steps <= most_steps);
      for (std::size_t pool = 0; pool < serving.pools.size(); ++pool) {
        const std::string name = serving.pools.size() == 1 ? "" : pool_name(*model_step(scenario).serving, pool) + " ";
        for (std::size_t replica = 0; replica < serving.pools[pool].runs.size(); ++replica)
          trace.add_replica(fmt::format("{}replica {}", name, replica), serving.pools[pool].runs[replica]);
      }
    });
  });
  return std::move(json).finish();
}

}  // namespace streamsim
