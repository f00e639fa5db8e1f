#include "cli/commands.h"
#include "cli/flag_values.h"
#include "cli/progress.h"
#include "cli/runs_file.h"
#include "report/studies/validation.h"

namespace streamsim {

Answer validate_runs(const Arguments& arguments) {
  const int jobs = jobs_of(arguments);
  const Request request = request_of(arguments);
  const std::vector<MeasuredRun> runs = runs_of(arguments);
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
