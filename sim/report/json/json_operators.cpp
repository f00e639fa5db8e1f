#include "report/json/json_operators.h"

#include "frontends/common/step_metrics.h"
#include "report/json/json_metrics.h"
#include "report/views.h"

namespace streamsim {
namespace {

void write_ops(JsonWriter& json, const Outcome& outcome) {
  const TaskGraph& graph = *outcome.job.graph;
  const std::vector<SimulatedRank>& ranks = outcome.job.folding->ranks();
  json.array(lines, [&] {
    for (int rank = 0; rank < std::ssize(ranks); ++rank) {
      for (const Run& run : runs_on(outcome.job, outcome.timeline, rank)) {
        json.object(one_line, [&] {
          json.key("name").value(graph.name(run.task));
          json.key("op").value(graph.op(run.task).kind_name());
          json.key("rank").value(ranks[rank].rank);
          json.key("stream").value(outcome.program.streams[run.span->stream]);
          json.key("start_s").value(run.span->start);
          json.key("end_s").value(run.span->end);
          json.key("estimator").value(run.cost->estimator);
          json.key("bound").value(name_of(run.cost->bound));
          write_work_keys(json, run.cost->work);
          if (const Fused* fused = graph.op(run.task).fused.get()) json.key("fuses").value(fused->members);
        });
      }
    }
  });
}

void write_program(JsonWriter& json, const Outcome& outcome) {
  const Program& program = outcome.program;
  const bool names_ranks = program.parts.size() > 1;
  json.array(lines, [&] {
    if (outcome.rewrites != Rewrites{}) {
      Metrics settings;
      settings.add("rewrites.", rewrite_metrics(outcome.rewrites));
      json.object(one_line, [&] { write_members(json, settings); });
    }
    for (const RankProgram& part : program.parts) {
      for (const Step& step : part.steps) {
        if (step.kind == Step::barrier && !names_ranks) {
          json.value(verb_of(step.kind));
          continue;
        }
        json.object(one_line, [&] {
          if (step.kind == Step::barrier) {
            json.key(verb_of(step.kind)).boolean(true);
          } else {
            json.key(verb_of(step.kind)).value(target_of(step, outcome));
            json.key("stream").value(program.streams[step.stream]);
          }
          if (names_ranks) json.key("ranks").value(part.ranks);
        });
      }
    }
  });
}

void write_critical_path(JsonWriter& json, const Result& result) {
  json.array(lines, [&] {
    for (const PathStep& step : result.critical_path) {
      json.object(one_line, [&] {
        json.key("name").value(result.outcome.job.graph->name(step.task));
        json.key("rank").value(step.rank);
        json.key("stream").value(result.outcome.program.streams[step.span.stream]);
        json.key("start_s").value(step.span.start);
        json.key("end_s").value(step.span.end);
        json.key("wait").value(name_of(step.holdup));
      });
    }
  });
}

}  // namespace

void write_work_keys(JsonWriter& json, const Work& work) {
  json.key("read_bytes").value(work.read);
  json.key("write_bytes").value(work.write);
  json.key("update_bytes").value(work.update);
  json.key("mma_ops").value(work.total_mma_ops());
  json.key("vector_ops").value(work.total_vector_ops());
}

void write_every_operator(JsonWriter& json, const Result& result) {
  write_ops(json.key("ops"), result.outcome);
  write_program(json.key("program"), result.outcome);
  write_critical_path(json.key("critical_path"), result);
}

}  // namespace streamsim
