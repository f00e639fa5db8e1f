#include "cli/plan_command.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/flag_values.h"
#include "cli/output_file.h"
#include "report/layout.h"
#include "report/plan.h"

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
Answer plan_each_point(const Document& document, const PlanOptions& options, bool as_json) {
  Answer answer{.is_no = true};
  JsonWriter json;
  std::vector<InputError> errors;
  const std::vector<Combination> points = combinations(read_axes(*document.find("sweep")));
  const auto add_point = [&](const Combination& point) {
    write_plan_settings(json.key("settings"), point);
    answer.output += fmt::format("{}== {} ==\n", answer.output.empty() ? "" : "\n", printable(settings_text(point)));
    try {
      const Plan plan = make_plan(document.with_values(point), options);
      add_notes(plan, answer.notes);
      answer.is_no = answer.is_no && plan.ranked.empty();
      if (as_json) return write_plan(json.key("result"), plan);
      answer.output += text_report(plan);
    } catch (const InputError& error) {
      errors.push_back(error);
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
  return answer;
}

}  // namespace

Answer plan_scenario(const Arguments& arguments) {
  const bool as_json = arguments.has("json");
  PlanOptions options{.jobs = jobs_of(arguments)};
  if (as_json) options.describe = describe_result;
  const auto output = output_path(arguments, "output");
  const Document document(request_of(arguments));
  refuse_to_overwrite_inputs(document, output);
  if (document.find("sweep")) {
    if (output) throw InputError("--output writes one winner, and a sweep has one for each point; --json has them all");
    return plan_each_point(document, options, as_json);
  }

  const Plan plan = make_plan(document, options);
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

}  // namespace streamsim
