#include "cli/flag_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <thread>

#include "cli/output_file.h"
#include "config/syntax/node.h"
#include "cost/registry.h"
#include "frontends/chakra/et_paths.h"
#include "report/json/json_writer.h"

namespace streamsim {
namespace {

namespace fs = std::filesystem;

constexpr auto output_flags = std::to_array<std::string_view>({"output", "trace", "csv", "html", "svg"});

// A JSON string is a YAML one, whatever the name holds.
std::string setting(std::string_view key, std::string_view text) {
  JsonWriter json;
  json.value(text);
  return fmt::format("{}={}", key, trim(std::move(json).finish()));
}

void check_output(const Arguments& arguments, std::string_view flag, const std::string& path) {
  if (path == "-") throw InputError(fmt::format("--{} needs a file: standard output holds the result", flag));
  std::error_code ignored;
  if (fs::is_other(path, ignored)) return;  // a pipe or a device loses nothing
  Words inputs = arguments.operands;
  if (const auto device = arguments.value("device"); device && flag != "output") inputs.push_back(*device);
  for (const std::string& input : inputs)
    if (fs::equivalent(path, input, ignored))
      throw InputError(fmt::format("--{} would overwrite the input '{}'", flag, path));
  const auto resolved = [&](const std::string& each) { return fs::weakly_canonical(fs::absolute(each), ignored); };
  for (const std::string_view other : output_flags)
    if (const auto theirs = arguments.value(other);
        theirs && other != flag && !resolved(path).empty() && resolved(*theirs) == resolved(path))
      throw InputError(fmt::format("--{} and --{} would both write '{}'", flag, other, path));
}

void check_chakra_prefix(const Arguments& arguments, const std::string& prefix) {
  if (prefix == "-" || !fs::path(prefix).has_filename())
    throw InputError("--chakra needs the start of its files' names, such as out/step for out/step.0.et");
  for (const std::string_view flag : output_flags)
    if (const auto path = arguments.value(flag); path && has_chakra_prefix(*path, prefix))
      throw InputError(fmt::format("--chakra and --{} could both write '{}'", flag, *path));
}

}  // namespace

Request request_of(const Arguments& arguments) {
  Request request{.input = arguments.caller.input, .registry = arguments.caller.registry};
  if (!arguments.operands.empty()) request.path = arguments.operands.front();
  if (const auto model = arguments.value("model")) request.settings.push_back(setting("model", *model));
  if (const auto device = arguments.value("device")) request.settings.push_back(setting("cluster.device", *device));
  for (const std::string& given : arguments.values("set")) request.settings.push_back(given);
  if (!request.path && request.settings.empty())
    throw InputError(fmt::format("'{0}' needs a scenario file, or --model and --device; see 'streamsim {0} --help'",
                                 *arguments.command));
  return request;
}

int jobs_of(const Arguments& arguments) {
  constexpr int most = 1024;
  const auto text = arguments.value("jobs");
  if (!text) return std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, most);
  int jobs = 0;
  const char* end = text->data() + text->size();
  if (std::from_chars(text->data(), end, jobs).ptr != end || jobs < 1 || jobs > most)
    throw InputError(fmt::format("--jobs takes a whole number from 1 to {}, not '{}'", most, *text));
  return jobs;
}

Document document_of(const Arguments& arguments) {
  Document document(request_of(arguments));
  refuse_to_overwrite_inputs(document, arguments);
  return document;
}

Words output_paths(const Arguments& arguments) {
  Words paths;
  for (const std::string_view flag : output_flags)
    if (const auto path = arguments.value(flag)) paths.push_back(*path);
  if (const auto prefix = arguments.value("chakra"))
    for (const ChakraPath& file : chakra_paths_with_prefix(*prefix))
      if (file.path.ends_with(".et")) paths.push_back(file.path);
  return paths;
}

void check_outputs(const Arguments& arguments) {
  for (const std::string_view flag : output_flags)
    if (const auto path = arguments.value(flag)) check_output(arguments, flag, *path);
  if (const auto prefix = arguments.value("chakra")) check_chakra_prefix(arguments, *prefix);
}

void refuse_to_overwrite_inputs(const Document& document, const Arguments& arguments) {
  std::error_code ignored;
  for (const std::string& output : output_paths(arguments)) {
    if (!fs::is_regular_file(output, ignored)) continue;
    const bool is_read_with_its_folder = output.ends_with(".json") || output.ends_with(".gz");
    for (const std::string& input : document.files())
      if (fs::equivalent(output, input, ignored) ||
          (is_read_with_its_folder && fs::equivalent(fs::absolute(output).parent_path(), input, ignored)))
        throw InputError(fmt::format("writing '{}' would overwrite an input of the scenario", output));
  }
}

void write_output(const Arguments& arguments, std::string_view flag, const std::function<std::string()>& make) {
  if (const auto& registry = arguments.caller.registry; registry && registry->checkpoint) registry->checkpoint();
  if (const auto path = arguments.value(flag)) write_output_file(*path, make());
}

void write_page(const Arguments& arguments, const Document& document, const std::function<Page()>& make) {
  write_output(arguments, "html", [&] {
    Page page = make();
    if (const Node* name = document.find("name"); name != nullptr && !name->text.empty()) page.title = name->text;
    page.scenario = document.to_yaml();
    return html(page);
  });
}

}  // namespace streamsim
