// run, compare and verify.
#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/flag_values.h"
#include "cli/output_file.h"
#include "cli/progress.h"
#include "frontends/chakra/et_paths.h"
#include "frontends/model/spec/model_step.h"
#include "report/export/chakra.h"
#include "report/export/svg.h"
#include "report/export/trace.h"
#include "report/html/run_page.h"
#include "report/html/study_pages.h"
#include "report/json/json.h"
#include "report/serving.h"
#include "report/studies/compared_sweep.h"
#include "report/text/text.h"
#include "scenario/document.h"
#include "serving/serve.h"
#include "study/answer.h"

namespace streamsim {
namespace {

Answer answer_with(const Verdict& verdict, const Arguments& arguments) {
  return {.output = arguments.has("json") ? json_report(verdict) : text_report(verdict), .passes = verdict.safe()};
}

void check_flags(const Scenario& scenario, const Arguments& arguments) {
  if (arguments.has("csv") && !is_serving(scenario))
    throw InputError("--csv writes a row for each request, so it needs 'phase: serve'");
  for (const char* flag : {"ops", "svg", "chakra", "no-fold"})
    if (arguments.has(flag) && is_serving(scenario))
      throw InputError(fmt::format("--{} is for one step, and cannot go with 'phase: serve'", flag));
}

std::string text_of(const Scenario& scenario, const Result& result, Detail detail, const Arguments& /*arguments*/) {
  return text_report(scenario, result, detail);
}

std::string text_of(const Scenario& scenario, const Comparison& comparison, Detail detail, const Arguments& arguments) {
  return arguments.has("verbose") || arguments.has("ops") ? text_report(scenario, comparison, detail)
                                                          : short_report(scenario, comparison);
}

Answer compare_each_point(const Document& document, const RunOptions& options, const Arguments& arguments) {
  const Detail detail = arguments.has("ops") ? Detail::every_operator : Detail::summary;
  const ComparedSweep sweep =
      compare_sweep(document, options, arguments.has("json") ? describe_comparison(detail) : nullptr,
                    ProgressBar().monitor(arguments.caller));
  Answer answer{arguments.has("json") ? compared_sweep_json(sweep) : compared_sweep_text(sweep)};
  answer.passes = std::ranges::any_of(sweep.points, &ComparedPoint::fits);
  answer.add(Severity::warning, warnings_of(sweep));
  write_page(arguments, document, [&] { return compared_sweep_page(sweep); });
  return answer;
}

void write_chakra(const std::string& prefix, const Scenario& scenario, const Result& result, Answer& answer) {
  answer.add(Severity::note, export_chakra(scenario, result, [&](Rank rank, const std::string& bytes) {
               write_output_file(chakra_path(prefix, rank), bytes);
             }));
  const std::vector<ChakraPath> files = chakra_paths_with_prefix(prefix);
  if (!files.empty() && files.back().rank >= scenario.cluster.devices)
    answer.add(Severity::warning, {fmt::format("'{}' is left from an earlier trace; remove the files from rank {} on.",
                                               files.back().path, scenario.cluster.devices)});
}

// `found` is a Result or a Comparison.
Answer report_steps(const auto& found, const Scenario& scenario, const Document& document, const Arguments& arguments) {
  const Detail detail = arguments.has("ops") ? Detail::every_operator : Detail::summary;
  const Sides sides = sides_of(found);
  Answer answer{arguments.has("json") ? json_report(scenario, found, detail)
                                      : text_of(scenario, found, detail, arguments)};
  answer.passes = sides.back().result->memory.fits();
  if (arguments.has("json")) answer.add(Severity::note, shortfalls_of(sides));  // the text starts with these
  answer.add(Severity::warning, warnings_of(sides));
  write_output(arguments, "trace", [&] { return trace_report(sides); });
  write_output(arguments, "svg", [&] { return svg_report(scenario, sides); });
  write_page(arguments, document, [&] { return run_page(scenario, found); });
  if (const auto prefix = arguments.value("chakra")) write_chakra(*prefix, scenario, *sides.back().result, answer);
  return answer;
}

Answer report_serving(const RunResult& result, const Scenario& scenario, const Document& document,
                      const Arguments& arguments) {
  const ServingResult& serving = *serving_of(result);
  Answer answer{arguments.has("json") ? json_report(scenario, result, Detail::summary)
                                      : text_report(scenario, serving)};
  answer.passes = is_feasible(result);
  if (arguments.has("json")) answer.add(Severity::note, why_it_does_not_start(serving));
  answer.add(Severity::warning, serving.warnings);
  write_page(arguments, document, [&] { return run_page(scenario, serving); });
  write_output(arguments, "trace", [&] { return trace_report(scenario, serving); });
  write_output(arguments, "csv", [&] { return requests_csv(serving); });
  return answer;
}

template <bool compares>
Answer study_scenario(const Arguments& arguments) {
  const Document document = document_of(arguments);
  // A trace or a picture is of one step.
  const bool draws = arguments.has("trace") || arguments.has("svg") || arguments.has("chakra");
  const bool sweeps = compares && document.find("sweep") && !draws;
  const RunOptions options{.jobs = jobs_of(arguments),
                           .fold = !arguments.has("no-fold"),
                           .whole_timeline = draws || arguments.has("ops") || (arguments.has("html") && !sweeps)};
  if (sweeps) return compare_each_point(document, options, arguments);
  try {
    const Scenario scenario = document.scenario();
    check_flags(scenario, arguments);
    Answer reported = compares               ? report_steps(compare(scenario, options), scenario, document, arguments)
                      : is_serving(scenario) ? report_serving(serve(scenario, {.keeps_runs = arguments.has("trace")}),
                                                              scenario, document, arguments)
                                             : report_steps(simulate(scenario, options), scenario, document, arguments);
    if (compares && document.find("sweep"))
      reported.note("--trace, --svg and --chakra show one step, so 'sweep' is ignored; --html plots it");
    for (const std::string_view key : {"sweep", "plan"})
      if (document.find(key) && !(compares && key == "sweep"))
        reported.note(fmt::format("'{0}' is ignored; 'streamsim {0}' uses it", key));
    return reported;
  } catch (const UnsafeProgram& unsafe) {
    Answer answer = answer_with(unsafe.verdict, arguments);
    answer.note("the program is unsafe, so it is not timed");
    return answer;
  } catch (const ScenarioError& error) {
    document.blame(error);
  }
}

}  // namespace

Answer run_scenario(const Arguments& arguments) { return study_scenario<false>(arguments); }
Answer compare_scenario(const Arguments& arguments) { return study_scenario<true>(arguments); }

Answer verify_scenario(const Arguments& arguments) {
  const Document document(request_of(arguments));
  try {
    return answer_with(verify(document.scenario(), {.jobs = jobs_of(arguments), .finds_largest_batch = false}),
                       arguments);
  } catch (const ScenarioError& error) {
    document.blame(error);
  }
}

}  // namespace streamsim
