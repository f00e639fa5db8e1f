#include "cli/validate_command.h"

#include <fmt/core.h>

#include <filesystem>

#include "cli/flag_values.h"
#include "cli/output_file.h"
#include "cli/progress.h"
#include "report/metrics.h"
#include "report/studies/validation.h"

namespace streamsim {
namespace {

void refuse_to_overwrite_run(const MeasuredRun& run, const std::optional<std::string>& output) {
  refuse_to_overwrite_inputs(run.document, output);
  std::error_code ignored;
  if (output && std::filesystem::is_regular_file(*output, ignored) &&
      std::filesystem::equivalent(*output, run.measured.front().where.source->name, ignored))
    throw InputError(fmt::format("writing '{}' would overwrite the measurements of the run '{}'", *output, run.id));
}

}  // namespace

Answer validate_runs(const Arguments& arguments) {
  const int jobs = jobs_of(arguments);
  const auto csv = output_path(arguments, "csv");
  const auto page_path = output_path(arguments, "html");
  const Request request = request_of(arguments);
  const std::vector<MeasuredRun> runs = read_runs(request);
  for (const MeasuredRun& run : runs)
    for (const auto& output : {csv, page_path}) refuse_to_overwrite_run(run, output);

  const Validation validation = [&] {
    Progress progress(runs.size());
    return validate(runs, metrics_of, jobs, [&] { progress.advance(); });
  }();

  if (csv) write_output_file(*csv, validation_csv(validation));
  if (page_path) {
    Page page = validation_page(validation);
    page.title += " of " + (request.path == "-" ? "standard input" : *request.path);
    if (!request.settings.empty())
      page.sections.push_back({.heading = "Settings", .listing = join(request.settings, "\n")});
    write_output_file(*page_path, html(page));
  }
  Answer answer{.output = arguments.has("json") ? validation_json(validation) : validation_text(validation),
                .is_no = validation.count(RunStatus::ok) < std::ssize(runs)};
  for (const std::string& warning : validation_warnings(validation)) answer.notes.push_back("warning: " + warning);
  return answer;
}

}  // namespace streamsim
