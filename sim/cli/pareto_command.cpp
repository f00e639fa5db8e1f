#include "cli/commands.h"
#include "cli/flag_values.h"
#include "cli/progress.h"
#include "report/studies/pareto.h"

namespace streamsim {

Answer pareto_scenario(const Arguments& arguments) {
  const int jobs = jobs_of(arguments);
  const Document document = document_of(arguments);
  ProgressBar bar;
  const Frontier frontier = make_frontier(document, {.jobs = jobs, .monitor = bar.monitor(arguments.caller)});
  Answer answer{.output = arguments.has("json") ? json_report(frontier) : text_report(frontier),
                .passes = !frontier.points.empty()};
  answer.add(Severity::warning, frontier.warnings);
  write_output(arguments, "csv", [&] { return csv_report(frontier); });
  write_page(arguments, document, [&] {
    Page page = pareto_page(frontier);
    page.warnings = frontier.warnings;
    return page;
  });
  return answer;
}

}  // namespace streamsim
