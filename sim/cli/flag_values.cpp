#include "cli/flag_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <thread>

#include "report/json/json_writer.h"

namespace streamsim {
namespace {

namespace fs = std::filesystem;

// A JSON string is a YAML one, whatever the name holds.
std::string setting(std::string_view key, std::string_view text) {
  JsonWriter json;
  json.value(text);
  return fmt::format("{}={}", key, trim(std::move(json).finish()));
}

}  // namespace

Request request_of(const Arguments& arguments) {
  Request request;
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

std::optional<std::string> output_path(const Arguments& arguments, std::string_view flag) {
  auto path = arguments.value(flag);
  if (path == "-") throw InputError(fmt::format("--{} needs a file: standard output holds the result", flag));
  std::error_code ignored;
  if (!path || fs::is_other(*path, ignored)) return path;  // a pipe or a device loses nothing
  Words inputs = arguments.operands;
  if (const auto device = arguments.value("device"); device && flag != "output") inputs.push_back(*device);
  for (const std::string& input : inputs)
    if (fs::equivalent(*path, input, ignored))
      throw InputError(fmt::format("--{} would overwrite the input '{}'", flag, *path));
  const auto resolved = [&](const std::string& each) { return fs::weakly_canonical(fs::absolute(each), ignored); };
  for (const std::string_view other : {"trace", "html", "svg", "csv", "output"})
    if (const auto theirs = arguments.value(other);
        theirs && other != flag && !resolved(*path).empty() && resolved(*theirs) == resolved(*path))
      throw InputError(fmt::format("--{} and --{} would both write '{}'", flag, other, *path));
  return path;
}

void refuse_to_overwrite_inputs(const Document& document, const std::optional<std::string>& output) {
  std::error_code ignored;
  if (!output || !fs::is_regular_file(*output, ignored)) return;
  const bool is_read_with_its_folder = output->ends_with(".json") || output->ends_with(".gz");
  for (const std::string& input : document.files())
    if (fs::equivalent(*output, input, ignored) ||
        (is_read_with_its_folder && fs::equivalent(fs::absolute(*output).parent_path(), input, ignored)))
      throw InputError(fmt::format("writing '{}' would overwrite an input of the scenario", *output));
}

}  // namespace streamsim
