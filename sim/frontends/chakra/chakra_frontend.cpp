#include "frontends/chakra/chakra_frontend.h"

#include <fmt/core.h>

#include "frontends/common/explanation.h"
#include "frontends/replay/replay_search.h"
#include "frontends/summary.h"
#include "schedule/search/jobs.h"

namespace streamsim {
namespace {

class ChakraSummary : public Summary {
 public:
  ChakraSummary(const ChakraTrace& trace, const ChakraCounts& counts) : counts_(counts) {
    for (const ChakraFile& file : trace.files) {
      nodes_ += std::ssize(file.nodes);
      ranks_.push_back(file.rank);
    }
  }

  Outline outline() const override { return {.shows_memory = false}; }

  Facts describe(const Setup& setup, const Result& result) const override {
    Facts facts = describe_setup(setup, result);
    facts.emplace(facts.begin(), "Trace", fmt::format("{} on {}", counted(nodes_, "node"), describe_ranks(ranks_)));
    const auto add = [&](const char* label, std::int64_t recorded, std::int64_t priced, std::string_view how) {
      Words parts;
      if (recorded > 0) parts.push_back(with_commas(recorded) + " as recorded, whatever the device");
      if (priced > 0) parts.push_back(fmt::format("{} priced {}", with_commas(priced), how));
      if (!parts.empty()) facts.emplace_back(label, join(parts, "; "));
    };
    add("Kernels", counts_.recorded_kernels, counts_.priced_kernels, "by their operations and bytes");
    add("Transfers", counts_.recorded_transfers, counts_.priced_transfers,
        counts_.scaled_transfers > 0 ? "on this cluster, adjusted by their comm_scale" : "on this cluster");
    return facts;
  }

  std::string explanation(const Setup& /*setup*/, const Comparison& comparison) const override {
    return fmt::format("Both sides keep the trace's dependencies, and the second has the '{}' schedule. {}",
                       comparison.multi.outcome.name(), account_of_difference(comparison));
  }

 private:
  ChakraCounts counts_;
  std::int64_t nodes_ = 0;
  Ranks ranks_;
};

// A cost table takes a given time for exact.
CostTable with_errors(const TaskGraph& graph, const CostTable& table, const std::map<std::size_t, double>& errors) {
  std::vector<Cost> costs(graph.operators().size());  // a block has one
  for (TaskId task = 0; task < graph.size(); ++task) costs[graph[task].op] = table.of(graph[task], 0);
  for (const auto& [block, error] : errors) costs[block].error = error;
  return CostTable(std::move(costs));
}

Job chakra_job(const Setup& setup, const ChakraSpec& spec, ChakraCounts& counts) {
  const TimingModel timing(setup.cluster.device, setup.timing);
  const ChakraStreams streams = setup.schedule.policy == Policy::serial ? ChakraStreams::one : ChakraStreams::recorded;
  Job job = unpriced_job(chakra_workload(spec, streams, timing, counts), setup.cluster);
  job.costs = std::make_shared<const CostTable>(*job.graph, timing);
  if (!counts.errors.empty()) {
    counts.warnings = job.costs->warnings();
    job.costs = std::make_shared<const CostTable>(with_errors(*job.graph, *job.costs, counts.errors));
  }
  // A dependency in Chakra costs nothing, and an export has the time of its waits in delay_ps.
  job.rules = timing.rules(setup.schedule.sync_overhead.value_or(Time{}));
  return job;
}

Time serial_makespan_of(Setup setup, const ChakraSpec& spec) {
  setup.schedule.policy = Policy::serial;
  ChakraCounts unused;
  return choose_replay(setup, chakra_job(setup, spec, unused), 1).serial_makespan;
}

}  // namespace

Result ChakraFrontend::simulate(const Setup& setup, const RunOptions& options) const {
  const bool is_serial = setup.schedule.policy == Policy::serial;
  const Time serial = is_serial ? Time{} : serial_makespan_of(setup, spec_);
  ChakraCounts counts;
  Result result = result_of(setup, choose_replay(setup, chakra_job(setup, spec_, counts), options.jobs), options);
  if (!is_serial) result.serial_makespan = serial;
  result.warnings.insert(result.warnings.end(), counts.warnings.begin(), counts.warnings.end());
  result.syncs = device_syncs(result.outcome.program, result.last_program());
  result.summary = std::make_shared<ChakraSummary>(*spec_.trace, counts);
  return result;
}

std::optional<Job> ChakraFrontend::job(const Setup& setup, const RunOptions& /*options*/) const {
  ChakraCounts unused;
  return chakra_job(setup, spec_, unused);
}

}  // namespace streamsim
