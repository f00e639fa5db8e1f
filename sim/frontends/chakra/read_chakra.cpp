// The keys of a scenario that has `chakra`.
#include <algorithm>

#include "config/extends.h"
#include "config/key_forms.h"
#include "frontends/chakra/chakra_frontend.h"
#include "frontends/common/read_cluster.h"
#include "frontends/common/read_setup.h"
#include "frontends/replay/read_replay.h"

namespace streamsim {
namespace {

constexpr auto transfer_source_names = std::to_array<std::string_view>({"recorded", "priced"});

bool as_priced_transfers(const Node& node) { return one_of<bool>(transfer_source_names)(node); }

// Only an export has these attributes, and its times include contention already.
bool is_exported(const ChakraFile& file) {
  return std::ranges::any_of(file.nodes, [](const ChakraNode& node) { return node.duration_ps.has_value(); });
}

}  // namespace

// clang-format off
namespace keys {

constexpr Key chakra_scenario_keys[] = {
  {"chakra", either(path, chakra), custom, "A [Chakra execution trace](chakra.md), in place of a model"}};
constexpr Section chakra_scenario{"chakra_scenario", chakra_scenario_keys};

constexpr Key chakra_keys[] = {
  {"file", path, custom,
   "One `.et` file, plain or gzipped; a folder with one for each rank; or the `PREFIX` of files `PREFIX.RANK.et`", required},
  {"collectives", choice(transfer_source_names), into<&ChakraSpec::prices_transfers, as_priced_transfers>,
   "Whether collectives and sends take their recorded time, where they have one, or the `cluster`'s", "`priced`"}};
constexpr Section chakra{"chakra", chakra_keys};

}  // namespace keys
// clang-format on

std::shared_ptr<const Frontend> ChakraFrontend::read(const Fields& scenario, Setup& setup) {
  if (const Node* fusion = scenario.find("fusion"); fusion != nullptr && canonical(fusion->text) != "none")
    refuse(*fusion, "a Chakra trace has no tensors, so its kernels cannot be fused");
  const SetupReader reader(scenario, setup);
  ChakraSpec spec;
  const Node* file = &scenario.need("chakra");
  if (file->is_map()) {
    const Fields fields(*file, keys::chakra);
    file = &fields.need("file");
    fields.fill(spec);
  }
  if (!file->is_scalar() || file->text.empty()) refuse_value(*file, "the path of a trace, or of a folder of them");
  spec.trace = std::make_shared<const ChakraTrace>(join_ranks(read_chakra_files(path_of(*file)), reader.devices()));

  const ChakraTrace& trace = *spec.trace;
  const Node& cluster = scenario.need("cluster");
  setup.cluster = read_cluster(cluster, read_device(expanded_device(cluster)), trace.devices);
  setup.cluster.devices = trace.devices;
  for (const auto& [rank, slowdown] : setup.cluster.stragglers)
    if (std::ranges::count(trace.files, rank, &ChakraFile::rank) == 0)
      refuse(*cluster.find("stragglers"), "rank " + std::to_string(rank) + " has no trace to slow down");
  if (std::ranges::any_of(trace.files, is_exported)) setup.timing.contention = Contention::none;
  setup.schedule = read_trace_schedule(scenario, trace.devices);
  return std::make_shared<ChakraFrontend>(std::move(spec));
}

}  // namespace streamsim
