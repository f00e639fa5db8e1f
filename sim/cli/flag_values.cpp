#include "cli/flag_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <thread>

#include "report/json_writer.h"
#include "scenario/node.h"

namespace streamsim {
namespace {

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
  for (const std::string& input : arguments.operands)
    if (path && std::filesystem::equivalent(*path, input, ignored))
      throw InputError(fmt::format("--{} would overwrite the input '{}'", flag, *path));
  return path;
}

void refuse_to_overwrite_inputs(const Document& document, const std::optional<std::string>& output) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (!output || !fs::exists(*output, ignored)) return;
  for (const char* key : {"workload.requests.file", "model", "cluster.device", "software", "replay", "replay.file"}) {
    const Node* named = document.find(key);
    if (named == nullptr || !named->is_scalar()) continue;
    const fs::path input = fs::path(named->source ? named->source->folder : "") / named->text;
    const bool may_be_read = output->ends_with(".json") || output->ends_with(".gz");
    if (fs::equivalent(*output, input, ignored) ||
        (may_be_read && fs::equivalent(fs::absolute(*output).parent_path(), input, ignored)))
      refuse(*named, fmt::format("writing '{}' would overwrite this input", *output));
  }
}

}  // namespace streamsim
