#include "scenario/document.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "config/extends.h"
#include "config/settings.h"
#include "config/syntax/emit.h"
#include "config/syntax/parse.h"
#include "config/syntax/source.h"
#include "config/values.h"
#include "frontends/common/read_cluster.h"
#include "frontends/common/read_schedule.h"
#include "frontends/common/read_timing.h"
#include "frontends/dataflow/read_dataflow.h"
#include "frontends/graph/read_graph.h"
#include "frontends/model/huggingface/config.h"
#include "frontends/model/spec/read_model_step.h"
#include "frontends/replay/read_replay.h"
#include "scenario/references.h"
#include "scenario/schema.h"

namespace streamsim {
namespace {

Node read_root(const Request& request) {
  if (!request.path) return {.kind = Node::Kind::map};
  return parse_file(request.path == "-" ? read_standard_input() : read_file(*request.path));
}

// Fills in where the operators come from, and the name that goes with that. Returns the size of the cluster.
int read_work(const Fields& fields, std::optional<int> devices, Scenario& scenario) {
  if (const Node* dataflow = fields.find("dataflow")) {
    if (const Node* extra = fields.find_any("model workload parallel precision software graph"))
      throw InputError(extra->key_where(), fmt::format("{} cannot go with 'dataflow'", quote(extra->key)));
    if (const Node* fusion = fields.find("fusion"); fusion != nullptr && canonical(fusion->text) != "none")
      refuse(*fusion, "a dataflow program has no operators to fuse; 'compare' shows what one kernel buys");
    scenario.name = "dataflow";
    scenario.source = read_dataflow(*dataflow);
    return devices.value_or(devices_for_stragglers(fields.need("cluster")));
  }
  if (const Node* graph = fields.find("graph")) {
    if (const Node* extra = fields.find_any("model workload parallel precision software"))
      throw InputError(extra->key_where(),
                       fmt::format("{} is for a model, and cannot go with 'graph'", quote(extra->key)));
    scenario.name = "graph";
    GraphSpec& spec = scenario.source.emplace<GraphSpec>(read_graph(*graph, devices, new_kinds(scenario.timing)));
    fields.read("fusion", spec.fusion, one_of<Fusion>(fusion_names));
    return devices.value_or(std::max(devices_needed(spec), devices_for_stragglers(fields.need("cluster"))));
  }
  const ModelStep& step = scenario.source.emplace<ModelStep>(read_model_step(fields, devices));
  scenario.name = step.model.name;
  return step.serving ? step.serving->devices() : step.parallel.devices();
}

Scenario read_scenario(const Node& root, std::shared_ptr<const Registry> registry) {
  if (const Node* version = root.find("version"); version != nullptr && parse_number(version->text) != 1)
    refuse_value(*version, "1, the only format that this program reads");
  if (const Node* type = root.find("model_type"))
    refuse(*type, "this is a model's config, not a scenario; give it as --model");
  const Fields fields(root, keys::scenario);
  Scenario scenario{.timing = {.registry = std::move(registry)}};
  if (fields.find("replay")) {
    read_replay(fields, scenario);
    return scenario;
  }
  if (!fields.find_any("model graph dataflow"))
    refuse(root,
           "there is nothing to simulate; give a 'model' (or --model) with a 'workload', a 'graph', a 'dataflow' or a "
           "'replay'");
  const Node* cluster = fields.find("cluster");
  if (!cluster) refuse(root, "there is no device; write 'cluster: {device: h100-sxm}', or give --device");
  const std::optional<int> stated = stated_devices(*cluster);
  const Node device = expanded_device(*cluster);
  for (const Node* timing : {device.find("timing"), fields.find("timing")})
    if (timing) read_timing(*timing, scenario.timing);
  const int devices = read_work(fields, stated, scenario);
  // Replicas that serve need no interconnect between them.
  scenario.cluster = read_cluster(*cluster, read_device(device), is_serving(scenario) ? 1 : devices);
  scenario.cluster.devices = devices;
  fields.read("name", scenario.name, as_text);
  if (const Node* schedule = fields.find("schedule"))
    scenario.schedule = read_schedule(*schedule, scenario.cluster.devices);
  return scenario;
}

// The readers then find maps with nothing left to load.
Node with_bases(Node root, Bases& bases) {
  if (root.find("software") && !root.find("model")) return root;  // a mistake, to be shown at its own key
  Node* cluster = root.find("cluster");
  for (Node* node : {cluster ? cluster->find("device") : nullptr, root.find("model"), root.find("software")}) {
    try {
      if (node) *node = bases.expand(*node);
    } catch (const InputError&) {
      break;  // its reader reports this, after any mistake that comes first
    }
  }
  return root;
}

}  // namespace

Document::Document(Node root, const std::vector<std::string>& settings)
    : bases_(std::make_shared<Bases>(from_hugging_face)) {
  root = expand(std::move(root));
  for (const std::string& setting : settings) apply_setting(root, setting, from_hugging_face);
  root_ = std::make_shared<const Node>(expand(std::move(root)));  // a setting may have been `extends`
}

Document::Document(const Request& request) : Document(read_root(request), request.settings) {}

Document Document::from_text(std::string yaml, const std::vector<std::string>& settings) {
  return {parse_file(make_source("scenario.yaml", std::move(yaml))), settings};
}

Document Document::with_root(Node root) const {
  Document changed = *this;
  changed.root_ = std::make_shared<const Node>(expand(std::move(root)));
  return changed;
}

Document Document::with(const std::vector<std::string>& settings) const {
  Node root = *root_;
  for (const std::string& setting : settings) apply_setting(root, setting, from_hugging_face);
  return with_root(std::move(root));
}

Document Document::with_values(const Combination& settings) const {
  // `model` goes in before `model.layers`, which it would otherwise undo.
  Combination ordered = settings;
  std::ranges::stable_sort(ordered, {}, [](const Setting& setting) { return std::ranges::count(setting.key, '.'); });
  Node root = *root_;
  for (const Setting& setting : ordered) apply_setting(root, setting, from_hugging_face);
  return with_root(std::move(root));
}

Document Document::without(std::string_view top_level_key) const {
  Node root = *root_;
  if (root.find(top_level_key)) root.take(top_level_key);
  return with_root(std::move(root));
}

const Node* Document::find(std::string_view dotted_key) const {
  const Node* node = root_.get();
  for (const std::string& key : split(dotted_key, '.'))
    if (node) node = node->at(key);
  return node;
}

std::string Document::to_json() const { return streamsim::to_json(with_absolute_paths(*root_)); }
std::string Document::to_yaml() const { return streamsim::to_yaml(with_absolute_paths(*root_)); }
std::string Document::digest() const { return digest_of(*root_, *bases_); }

std::vector<std::string> Document::files() const {
  const std::set<std::string> files = files_of(*root_, *bases_);
  return {files.begin(), files.end()};
}

Scenario Document::scenario(std::shared_ptr<const Registry> registry) const {
  try {
    return read_scenario(with_bases(*root_, *bases_), std::move(registry));
  } catch (const ScenarioError& error) {
    blame(error);
  }
}

void Document::blame(const ScenarioError& error) const {
  const Node* node = root_.get();
  for (const std::string& key : split(error.key(), '.')) {
    const Node* child = node->at(key);
    if (!child) break;
    node = child;
  }
  const Location where = node == root_.get() ? Location{node->source, node->offset} : node->where();
  throw InputError(error_at(where, error.what(), error.key()));
}

}  // namespace streamsim
