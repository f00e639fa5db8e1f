#include "cli/runs_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/flag_values.h"

namespace streamsim {
namespace {

void refuse_to_overwrite_run(const MeasuredRun& run, const Arguments& arguments) {
  refuse_to_overwrite_inputs(run.document, arguments);
  std::error_code ignored;
  for (const std::string& output : output_paths(arguments))
    if (std::filesystem::is_regular_file(output, ignored) &&
        std::filesystem::equivalent(output, run.measured.front().where.source->name, ignored))
      throw InputError(fmt::format("writing '{}' would overwrite the measurements of the run '{}'", output, run.id));
}

}  // namespace

std::vector<MeasuredRun> runs_of(const Arguments& arguments) {
  std::vector<MeasuredRun> runs;
  Request request = request_of(arguments);
  for (const std::string& path : arguments.operands) {
    request.path = path;
    std::ranges::move(read_runs(request), std::back_inserter(runs));
  }
  for (const MeasuredRun& run : runs) refuse_to_overwrite_run(run, arguments);
  return runs;
}

}  // namespace streamsim
