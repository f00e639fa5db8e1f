#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/flag_values.h"
#include "cli/progress.h"
#include "report/html/study_pages.h"
#include "report/studies/plan.h"

namespace streamsim {
namespace {

// The command passes if any plan has a feasible option.
void add_plan(const Plan& plan, Answer& answer) {
  answer.passes = answer.passes || !plan.ranked.empty();
  for (const std::string& warning : plan.warnings)
    if (std::ranges::count(answer.notes, warning, &Diagnostic::cause) == 0) answer.add(Severity::warning, {warning});
}

// `plans` is a Plan, or one for each point of a sweep.
Answer report_plans(const auto& plans, Answer answer, const Arguments& arguments, const Document& document) {
  answer.output = arguments.has("json") ? json_report(plans) : text_report(plans);
  write_page(arguments, document, [&] {
    Page page = plan_page(plans);
    for (const Diagnostic& note : answer.notes) page.warnings.push_back(note.cause);
    return page;
  });
  return answer;
}

}  // namespace

Answer plan_scenario(const Arguments& arguments) {
  ProgressBar bar;
  PlanOptions options{.jobs = jobs_of(arguments), .monitor = bar.monitor(arguments.caller)};
  if (arguments.has("json")) options.describe = describe_option;
  const auto output = arguments.value("output");
  const Document document = document_of(arguments);
  Answer answer{.passes = false};
  if (document.find("sweep")) {
    if (output) throw InputError("--output writes one winner, and a sweep has one for each point; --json has them all");
    const std::vector<PlanPoint> points = plan_each_point(document, options);
    for (const PlanPoint& point : points)
      if (point.plan) add_plan(*point.plan, answer);
    return report_plans(points, answer, arguments, document);
  }
  const Plan plan = make_plan(document, options);
  add_plan(plan, answer);
  if (answer.passes)
    write_output(arguments, "output",
                 [&] { return plan.document.with_values(plan.ranked.front().settings).to_yaml(); });
  else if (output)
    answer.note(fmt::format("nothing is feasible, so {} is not written", *output));
  return report_plans(plan, answer, arguments, document);
}

}  // namespace streamsim
