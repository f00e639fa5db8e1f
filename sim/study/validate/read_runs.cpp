#include "study/validate/read_runs.h"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "config/extends.h"
#include "config/fields.h"
#include "config/syntax/parse.h"
#include "config/syntax/source.h"
#include "config/values.h"
#include "study/validate/read_benchmark.h"

namespace streamsim {
namespace {

using MeasuredKeys = std::map<std::string, Location>;

// Nested maps spell the same dotted keys.
void read_measured_values(const Node& map, const std::string& prefix, MeasuredKeys& seen,
                          std::vector<MeasuredValue>& values) {
  if (as_map(map).empty()) refuse(map, fmt::format("{} is empty; write, say, 'makespan_s: 1.5' in it", quote(map.key)));
  for (const Node& node : map.children) {
    const std::string key = prefix + node.key;
    if (node.is_map()) {
      read_measured_values(node, key + ".", seen, values);
      continue;
    }
    if (const auto [first, is_new] = seen.emplace(key, node.key_where()); !is_new)
      throw InputError(node.key_where(),
                       fmt::format("duplicate key {}; it is also on line {}", quote(key), first->second.line()));
    values.push_back({key, as_measurement(node), node.key_where()});
  }
}

Document document_of(Node scenario) {
  if (!scenario.is_map() && trim(scenario.text).empty())
    refuse_value(scenario, "a map, or the path of a scenario file");
  scenario.key.clear();
  return {std::move(scenario), {}};
}

// A benchmark's file may hold several results, each of which is a run.
std::vector<MeasuredRun> runs_in(const Node& item) {
  if (!item.is_map()) refuse(item, "a run must be a map, with 'id', 'scenario' and 'measured'");
  if (item.find("output_throughput"))
    refuse(item,
           "this is a benchmark's result, which does not say what the server was; name it in a file of runs, as in "
           "'- {id: a, scenario: server.yaml, benchmark: result.json}'");
  const Fields fields(item, "id source scenario measured benchmark");
  MeasuredRun run{.id = as_text(fields.need("id")), .document = document_of(fields.need("scenario"))};
  if (const Node* source = fields.find("source"); source != nullptr && !source->is_null())
    run.source = source->is_scalar() ? source->text : as_text(*source);
  const Node* measured = fields.find("measured");
  const Node* benchmark = fields.find("benchmark");
  if ((measured == nullptr) == (benchmark == nullptr))
    refuse(benchmark ? *benchmark : item,
           fmt::format("the run {} needs either 'measured' or 'benchmark', and not both", quote(run.id)));
  if (benchmark) {
    as_text(*benchmark);
    return read_benchmark(read_file(path_of(*benchmark), benchmark->where()), run);
  }
  MeasuredKeys seen;
  read_measured_values(*measured, "", seen, run.measured);
  return {std::move(run)};
}

void apply_to_run(MeasuredRun& run, const Words& settings) {
  const Document written = std::exchange(run.document, run.document.with(settings));
  if (run.lengths.empty()) return;
  // Lengths from the command line win over a benchmark's.
  for (const std::string_view key : {"workload.requests.input_tokens", "workload.requests.output_tokens"})
    if (const Node* now = run.document.find(key); now == nullptr || now->source != written.find(key)->source)
      run.lengths.clear();
}

}  // namespace

std::vector<MeasuredRun> read_runs(const Request& request) {
  const auto source = source_of(request);
  const Node list = parse_records(source);
  if (!list.is_list() || list.children.empty())
    throw InputError({source, list.offset},
                     "there are no runs here; write a list such as '- {id: a, scenario: step.yaml, measured: "
                     "{makespan_s: 1.5}}', or a JSON object on each line");
  std::vector<MeasuredRun> runs;
  std::map<std::string, Location> ids;
  for (const Node& item : list.children) {
    for (MeasuredRun& run : runs_in(item)) {
      const Node& id = *item.find("id");
      if (const auto [first, is_new] = ids.emplace(run.id, id.where()); !is_new)
        refuse(id, fmt::format("duplicate id {}; it is also on line {}", quote(run.id), first->second.line()));
      apply_to_run(run, request.settings);
      run.document = run.document.with_registry(request.registry);
      runs.push_back(std::move(run));
    }
  }
  return runs;
}

}  // namespace streamsim
