#include "scenario/read_scenario.h"

#include <algorithm>
#include <array>
#include <string_view>

#include <fmt/core.h>
#include "config/fields.h"
#include "config/key_forms.h"
#include "config/values.h"
#include "frontends/chakra/chakra_frontend.h"
#include "frontends/common/read_cluster.h"
#include "frontends/common/read_schedule.h"
#include "frontends/common/read_timing.h"
#include "frontends/dataflow/dataflow_frontend.h"
#include "frontends/dataflow/read_dataflow.h"
#include "frontends/graph/graph_frontend.h"
#include "frontends/graph/read_graph.h"
#include "frontends/model/model_frontend.h"
#include "frontends/model/spec/read_model_step.h"
#include "frontends/replay/read_replay.h"
#include "frontends/replay/replay_frontend.h"

namespace streamsim {
namespace {

struct FrontendRow {
  std::string_view key;  // a scenario that has this key is read by this frontend; the first such row wins
  const Section* keys;   // all its top-level keys
  std::shared_ptr<const Frontend> (*read)(const Fields& scenario, Setup& setup);
  std::string_view borrowed_keys;  // of other frontends, parted by spaces
};

constexpr auto frontends = std::to_array<FrontendRow>({
    {"chakra", &keys::chakra_scenario, ChakraFrontend::read},
    {"replay", &keys::replay_scenario, ReplayFrontend::read},
    {"dataflow", &keys::dataflow_scenario, DataflowFrontend::read},
    {"graph", &keys::graph_scenario, GraphFrontend::read, "software"},
    {"model", &keys::model_scenario, ModelFrontend::read},
});

void refuse_keys_of_others(const Node& root, const FrontendRow& own) {
  for (const Node& child : root.children) {
    for (const FrontendRow& other : frontends) {
      if (&other == &own || other.keys->find(child.key) == nullptr || has_word(own.borrowed_keys, child.key)) continue;
      throw InputError(child.key_where(),
                       fmt::format("{} is for a {}, and cannot go with '{}'", quote(child.key), other.key, own.key));
    }
  }
}

}  // namespace

// clang-format off
namespace keys {

constexpr Key scenario_keys[] = {
  {"version", count, custom, "Of the format, of which there is one", "1"},
  {"$schema", text, custom, "Tells an editor where a JSON scenario's schema is"},
  {"name", text, custom, "Title of the report", "The model's name; else `graph`, `dataflow`, `replay` or `chakra`"},
  {"extends", path, custom, "A scenario to [start from](scenarios.md#extends)"},
  {"cluster", map(cluster), custom, "The [devices](scenarios.md#cluster)", "Required, except in a replay"},
  {"fusion", choice(fusion_names), custom,
   "Which operators [become one kernel](fusion.md)", "The software's; `none` for a graph"},
  {"timing", map(timing), custom, "How operators are [priced](scenarios.md#timing)", "See each key"},
  {"schedule", map(schedule), custom, "How operators are [put on streams](scenarios.md#schedule)", "See each key"},
  {"sweep", axes, custom, "Values that [`streamsim sweep`](sweeps.md) tries"},
  {"plan", {.table = Form::Table::plan}, custom, "Limits and choices for [`streamsim plan`](planning.md)"}};
constexpr Section scenario{"scenario", scenario_keys, {&model_scenario, &graph_scenario, &dataflow_scenario, &replay_scenario, &chakra_scenario}};

}  // namespace keys
// clang-format on

Scenario read_scenario(const Node& root, std::shared_ptr<const Registry> registry) {
  if (const Node* version = root.find("version"); version != nullptr && parse_number(version->text) != 1)
    refuse_value(*version, "1, the only format that this program reads");
  if (const Node* type = root.find("model_type"))
    refuse(*type, "this is a model's config, not a scenario; give it as --model");
  const Fields fields(root, keys::scenario);
  const auto row = std::ranges::find_if(frontends, [&](const FrontendRow& each) { return fields.find(each.key); });
  if (row == frontends.end())
    refuse(root,
           "there is nothing to simulate; give a 'model' (or --model) with a 'workload', a 'graph', a 'dataflow', a "
           "'replay' or a 'chakra'");
  refuse_keys_of_others(root, *row);
  Scenario scenario;
  scenario.timing.registry = std::move(registry);
  scenario.frontend = row->read(fields, scenario);
  scenario.name = scenario.frontend->name();
  fields.read("name", scenario.name, as_text);
  return scenario;
}

}  // namespace streamsim
