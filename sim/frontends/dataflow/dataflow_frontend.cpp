#include "frontends/dataflow/dataflow_frontend.h"

#include <fmt/core.h>

#include "frontends/common/read_setup.h"
#include "frontends/dataflow/dataflow_search.h"
#include "frontends/dataflow/dataflow_summary.h"
#include "frontends/dataflow/read_dataflow.h"

namespace streamsim {

std::shared_ptr<const Frontend> DataflowFrontend::read(const Fields& scenario, Setup& setup) {
  SetupReader reader(scenario, setup);
  if (const Node* fusion = scenario.find("fusion"); fusion != nullptr && canonical(fusion->text) != "none")
    refuse(*fusion, "a dataflow program has no operators to fuse; 'compare' shows what one kernel buys");
  auto frontend = std::make_shared<DataflowFrontend>(read_dataflow(scenario.need("dataflow")));
  reader.finish(reader.devices().value_or(reader.devices_for_stragglers()));
  return frontend;
}

Result DataflowFrontend::simulate(const Setup& setup, const RunOptions& options) const {
  DataflowChoice found = choose_dataflow(setup, spec_, options.jobs);
  Result result = result_of(setup, std::move(found.choice), options);
  result.totals.kernels = found.use.kernels;
  result.warnings.insert(result.warnings.begin(), found.warnings.begin(), found.warnings.end());
  result.summary = std::make_shared<DataflowSummary>(spec_, std::move(found.use));
  return result;
}

}  // namespace streamsim
