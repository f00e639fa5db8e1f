#include <fmt/core.h>

#include <filesystem>

#include "cli/commands.h"
#include "cli/flag_values.h"
#include "cli/progress.h"
#include "report/studies/validation.h"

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

Answer validate_runs(const Arguments& arguments) {
  const int jobs = jobs_of(arguments);
  const Request request = request_of(arguments);
  const std::vector<MeasuredRun> runs = read_runs(request);
  for (const MeasuredRun& run : runs) refuse_to_overwrite_run(run, arguments);
  const Validation validation = validate(runs, jobs, ProgressBar().monitor(arguments.caller));

  write_output(arguments, "csv", [&] { return validation_csv(validation); });
  write_output(arguments, "html", [&] {
    Page page = validation_page(validation);
    page.title += " of " + (request.path == "-" ? "standard input" : *request.path);
    if (!request.settings.empty())
      page.sections.push_back({.heading = "Settings", .listing = join(request.settings, "\n")});
    return html(page);
  });
  Answer answer{.output = arguments.has("json") ? validation_json(validation) : validation_text(validation),
                .passes = validation.count(RunStatus::ok) == std::ssize(runs)};
  answer.add(Severity::warning, validation_warnings(validation));
  return answer;
}

}  // namespace streamsim
