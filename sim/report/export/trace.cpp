#include "report/export/trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include <utility>
#include "engine/launches.h"
#include "report/json/json_operators.h"

namespace streamsim {
namespace {

// Perfetto counts in nanoseconds. Rounding both ends of a slice here keeps neighbours from overlapping there.
std::int64_t nanoseconds(Time time) { return time.count / 1000; }

std::string in_microseconds(std::int64_t nanoseconds) {
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

class TraceWriter {
 public:
  explicit TraceWriter(JsonWriter& json) : json_(json) {}

  void add_process(std::string_view label, const Outcome& outcome, int rank, const MemoryProfile& memory) {
    ++process_;
    const SimulatedRank& simulated = outcome.job.folding->ranks()[rank];
    const std::vector<Run> kernels = kernels_on(outcome, rank);
    add_name("process", 0,
             fmt::format("{}{}{}", label, label.empty() ? "" : ", ",
                         describe(simulated, fmt::format("rank {}", simulated.rank))));
    std::set<StreamId> streams;
    for (const Run& run : kernels) streams.insert(run.span->stream);
    for (const StreamId stream : streams) add_name("thread", stream, outcome.program.streams[stream]);
    for (const Run& run : kernels) add_slice(*outcome.job.graph, run);
    add_arrows(*outcome.job.graph, outcome.program, outcome.program.parts[simulated.part], kernels);
    add_memory(memory);
    if (outcome.job.rules.has_host) add_launches(outcome, outcome.program.parts[simulated.part]);
  }

 private:
  void add_event(std::string_view phase, std::string_view name, StreamId stream, const std::invocable auto& rest) {
    json_.object(JsonWriter::one_line, [&] {
      json_.key("ph").value(phase);
      json_.key("name").value(name);
      json_.key("pid").value(process_);
      json_.key("tid").value(stream + 1);  // 0 is the idle thread to Perfetto
      rest();
    });
  }

  void add_name(const std::string& of, StreamId stream, std::string_view name) {
    add_event("M", of + "_name", stream,
              [&] { json_.key("args").object(JsonWriter::one_line, [&] { json_.key("name").value(name); }); });
  }

  void add_slice(const TaskGraph& graph, const Run& run) {
    const KindInfo& kind = graph.op(run.task).about();
    const Span& span = *run.span;
    const Time alone = run.cost->duration;
    add_event("X", graph.name(run.task), span.stream, [&] {
      json_.key("cat").value(kind.role == Role::comm ? "comm" : "compute");
      json_.key("ts").literal(in_microseconds(nanoseconds(span.start)));
      json_.key("dur").literal(in_microseconds(nanoseconds(span.end) - nanoseconds(span.start)));
      json_.key("args").object(JsonWriter::one_line, [&] {
        json_.key("op").value(graph.op(run.task).kind_name());
        json_.key("bound").value(name_of(run.cost->bound));
        json_.key("estimator").value(run.cost->estimator);
        write_work_keys(json_, run.cost->work);
        json_.key("alone_s").value(alone);
        json_.key("slowdown").value(alone.count == 0 ? 1 : share(duration_of(run), alone));
        if (span.start > span.ready) json_.key("waited_for_ranks_s").value(span.start - span.ready);
      });
    });
  }

  void add_launches(const Outcome& outcome, const RankProgram& part) {
    const auto host = static_cast<StreamId>(outcome.program.streams.size());
    add_name("thread", host, "host");
    Time now;
    for (const Step& step : part.steps) {
      const Time start = std::exchange(now, now + host_cost(outcome.job, step));
      if (now == start) continue;
      add_event("X",
                fmt::format("{} {}", step.kind == Step::run ? "launch" : verb_of(step.kind), target_of(step, outcome)),
                host, [&] {
                  json_.key("cat").value("host");
                  json_.key("ts").literal(in_microseconds(nanoseconds(start)));
                  json_.key("dur").literal(in_microseconds(nanoseconds(now) - nanoseconds(start)));
                });
    }
  }

  // Of several changes within one nanosecond, the last holds.
  void add_memory(const MemoryProfile& profile) {
    std::map<std::int64_t, Bytes> levels{{0, Bytes{}}};
    for (const auto& [time, bytes] : profile.activations) levels[nanoseconds(time)] = bytes;
    for (const auto& level : levels) {
      add_event("C", "memory", 0, [&] {
        json_.key("ts").literal(in_microseconds(level.first));
        json_.key("args").object(JsonWriter::one_line, [&] {
          json_.key("fixed_bytes").value(profile.use.peak() - profile.use.activations);
          json_.key("activations_bytes").value(level.second);
        });
      });
    }
  }

  // An event stands for the kernels that its stream last ran or has since waited for, so arrows pass through views.
  void add_arrows(const TaskGraph& graph, const Program& program, const RankProgram& part,
                  const std::vector<Run>& kernels) {
    using Kernels = std::set<const Run*>;
    std::vector<Kernels> behind_stream(program.streams.size());
    std::map<EventId, Kernels> behind_event;
    for (const Step& step : part.steps) {
      if (step.kind == Step::barrier) continue;
      Kernels& behind = behind_stream[step.stream];
      if (step.kind == Step::record) behind_event[step.target] = behind;
      if (step.kind == Step::wait) behind.insert(behind_event[step.target].begin(), behind_event[step.target].end());
      if (step.kind != Step::run) continue;
      if (graph.op(step.target).kind == OpKind::host) behind.clear();  // or each launch would inherit every arrow
      const auto run = std::ranges::lower_bound(kernels, step.target, {}, &Run::task);
      if (run == kernels.end() || run->task != step.target) continue;
      for (const Run* earlier : behind)
        if (earlier->span->stream != step.stream) add_arrow(*earlier->span, *run->span);
      behind = {&*run};
    }
  }

  // Each end binds to the slice around its timestamp, so the tail lies just inside the earlier one.
  void add_arrow(const Span& from, const Span& to) {
    ++arrow_;
    add_arrow_end("s", from.stream, std::max(nanoseconds(from.start), nanoseconds(from.end) - 1));
    add_arrow_end("f", to.stream, nanoseconds(to.start));
  }

  void add_arrow_end(std::string_view phase, StreamId stream, std::int64_t when) {
    add_event(phase, "wait", stream, [&] {
      json_.key("cat").value("wait");
      json_.key("ts").literal(in_microseconds(when));
      json_.key("id").value(arrow_);
      if (phase == "f") json_.key("bp").value("e");
    });
  }

  JsonWriter& json_;
  int process_ = 0;
  std::int64_t arrow_ = 0;
};

}  // namespace

std::string trace_report(const Sides& sides) {
  JsonWriter json;
  json.object(JsonWriter::lines, [&] {
    json.key("displayTimeUnit").value("ns");
    json.key("traceEvents").array(JsonWriter::lines, [&] {
      TraceWriter trace(json);
      for (const Side& side : sides) {
        const Outcome& outcome = side.result->outcome;
        for_each_profile(outcome.job, outcome.timeline, [&](int rank, const MemoryProfile& memory) {
          trace.add_process(side.label, outcome, rank, memory);
        });
      }
    });
  });
  return std::move(json).finish();
}

}  // namespace streamsim
