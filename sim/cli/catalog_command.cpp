// list, show and schema.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/commands.h"
#include "config/presets.h"
#include "config/syntax/parse.h"
#include "config/syntax/source.h"
#include "frontends/common/read_cluster.h"
#include "frontends/model/spec/read_model.h"
#include "frontends/model/spec/read_model_step.h"
#include "report/text/catalog.h"
#include "scenario/schema.h"
#include "study/plan/read_plan.h"

namespace streamsim {
namespace {

// Only its keys tell what a file describes. JSON is most likely a checkpoint's config.
std::string show_file(const std::string& path) {
  if (std::filesystem::is_directory(path)) return show(load_model(path));
  std::vector<InputError> errors;
  const auto shown_as = [&](auto load) -> std::optional<std::string> {
    try {
      return show(load(path));
    } catch (const InputError& error) {
      errors.push_back(error);
      return std::nullopt;
    }
  };
  if (const auto text = shown_as(load_device)) return *text;
  if (const auto text = shown_as(load_model)) return *text;
  if (const auto text = shown_as(load_software)) return *text;
  const auto cause = [&](std::size_t attempt) { return first_line(errors[attempt].diagnostic()); };
  if (path.ends_with(".json") || (cause(0) == cause(1) && cause(1) == cause(2))) throw InputError(errors[1]);
  const Node file = parse_file(read_file(path, {}));
  std::vector<std::ptrdiff_t> known;
  for (const Section* section : {&keys::device, &keys::model, &keys::software})
    known.push_back(std::ranges::count_if(file.children, [&](const Node& key) { return section->find(key.key); }));
  if (const auto most = std::ranges::max_element(known); std::ranges::count(known, *most) == 1)
    throw InputError(errors[most - known.begin()]);
  throw InputError(fmt::format("'{}' is neither a device ({}), nor a model ({}), nor a software profile ({})", path,
                               cause(0), cause(1), cause(2)));
}

}  // namespace

Answer list_presets(const Arguments& arguments) {
  const std::string& what = arguments.operands.front();
  if (what == "devices") return {list_devices()};
  if (what == "models") return {list_models()};
  if (what == "operators") return {list_operators()};
  if (what == "software") return {list_software()};
  throw InputError(
      fmt::format("cannot list '{}'{}", what, suggestion(what, {"devices", "models", "software", "operators"})));
}

Answer show_named(const Arguments& arguments) {
  const std::string& name = arguments.operands.front();
  if (find_preset("devices", name)) return {show(load_device(name))};
  if (find_preset("models", name)) return {show(load_model(name))};
  if (find_preset(software_folder, name)) return {show(load_software(name))};
  Words names;
  for (const Preset& preset : presets()) names.emplace_back(preset.name);
  for (const KindInfo& kind : operator_kinds()) {
    if (kind.name == canonical(name)) return {show(kind)};
    names.emplace_back(kind.name);
  }
  if (std::error_code ignored; std::filesystem::exists(name, ignored)) return {show_file(name)};
  const std::string hint = suggestion(name, names);
  throw InputError(fmt::format("no device, model, software, operator or file is named '{}'{}", name,
                               hint.empty() ? "; see 'streamsim list devices|models|software|operators'" : hint));
}

Answer print_schema(const Arguments& /*arguments*/) { return {scenario_schema(keys::plan)}; }

}  // namespace streamsim
