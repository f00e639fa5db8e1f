#include "cli/plan_command.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/flag_values.h"
#include "cli/output_file.h"
#include "report/html/study_pages.h"
#include "report/studies/plan.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

void add_notes(const Plan& plan, Words& notes) {
  const auto note = [&](const std::string& text) {
    if (std::ranges::count(notes, text) == 0) notes.push_back(text);
  };
  for (const std::string& key : plan.spec.pinned)
    note(fmt::format("warning: the scenario writes {}, so the plan does not vary it", key));
  if (plan.document.find("workload.goals") && !plan.document.find("plan.limits"))
    note("warning: workload.goals only count goodput; a plan's limits go in plan.limits");
  if (!plan.ranked.empty())
    for (const std::string& warning : plan.ranked.front().warnings) note("warning: " + warning);
}

// A point that cannot be planned is a row with its reason. The answer is no unless some point has a plan.
Answer plan_each_point(const Document& document, const PlanOptions& options, bool as_json, Page& page) {
  Page::Table answers{{"Settings", "Answer"}};
  Answer answer;
  std::int64_t feasible = 0;
  JsonWriter json;
  std::vector<InputError> errors;
  const std::vector<Combination> points = combinations(read_axes(*document.find("sweep")));
  const auto add_point = [&](const Combination& point) {
    write_plan_settings(json.key("settings"), point);
    answer.output += fmt::format("{}== {} ==\n", answer.output.empty() ? "" : "\n", printable(settings_text(point)));
    try {
      const Plan plan = make_plan(document.with_values(point), options);
      add_notes(plan, answer.notes);
      answers.rows.push_back({{settings_text(point)}, {answer_of(plan)}});
      page.sections.push_back(plan_page(plan).sections.front());
      page.sections.back().heading = settings_text(point);
      feasible += plan.ranked.empty() ? 0 : 1;
      if (as_json) return write_plan(json.key("result"), plan);
      answer.output += text_report(plan);
    } catch (const InputError& error) {
      errors.push_back(error);
      answers.rows.push_back({{settings_text(point)}, {split(error.what(), '\n').front()}});
      json.key("error").value(error.what());
      answer.output += fmt::format("{}\n", error.what());
    }
  };
  json.object(JsonWriter::lines, [&] {
    json.key("points").array(JsonWriter::lines, [&] {
      for (const Combination& point : points) json.object(JsonWriter::lines, [&] { add_point(point); });
    });
  });
  if (errors.size() == points.size()) throw InputError(errors.front());
  if (as_json) answer.output = std::move(json).finish();
  answer.is_no = feasible == 0;
  page.answer = fmt::format("There is a feasible plan for {} of {}.", feasible, counted(std::ssize(points), "point"));
  page.sections.insert(page.sections.begin(), {.heading = "Each point", .table = std::move(answers)});
  return answer;
}

Answer plan_once(const Document& document, const PlanOptions& options, bool as_json,
                 const std::optional<std::string>& output, Page& page) {
  const Plan plan = make_plan(document, options);
  page = plan_page(plan);
  Answer answer{.is_no = plan.ranked.empty()};
  add_notes(plan, answer.notes);
  if (as_json) {
    JsonWriter json;
    write_plan(json, plan);
    answer.output = std::move(json).finish();
  } else {
    answer.output = text_report(plan);
  }
  if (output && answer.is_no) answer.notes.push_back(fmt::format("nothing is feasible, so {} is not written", *output));
  if (output && !answer.is_no)
    write_output_file(*output, plan.document.with_values(plan.ranked.front().settings).to_yaml());
  return answer;
}

}  // namespace

Answer plan_scenario(const Arguments& arguments) {
  const bool as_json = arguments.has("json");
  PlanOptions options{.jobs = jobs_of(arguments)};
  if (as_json) options.describe = describe_result;
  const auto output = output_path(arguments, "output");
  const auto page_path = output_path(arguments, "html");
  const Document document(request_of(arguments));
  for (const auto& path : {output, page_path}) refuse_to_overwrite_inputs(document, path);
  if (output && document.find("sweep"))
    throw InputError("--output writes one winner, and a sweep has one for each point; --json has them all");
  Page page{.title = "Plans"};
  Answer answer = document.find("sweep") ? plan_each_point(document, options, as_json, page)
                                         : plan_once(document, options, as_json, output, page);
  if (page_path) {
    if (const Node* name = document.find("name")) page.title = name->text;
    page.warnings = answer.notes;
    for (std::string& warning : page.warnings)
      if (constexpr std::string_view mark = "warning: "; warning.starts_with(mark)) warning.erase(0, mark.size());
    page.scenario = document.to_yaml();
    write_output_file(*page_path, html(page));
  }
  return answer;
}

}  // namespace streamsim
