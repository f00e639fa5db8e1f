#include "cli/commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "cli/flag_values.h"
#include "cli/progress.h"
#include "config/presets.h"
#include "config/syntax/parse.h"
#include "config/syntax/source.h"
#include "frontends/common/read_cluster.h"
#include "frontends/model/spec/read_model.h"
#include "frontends/model/spec/read_model_step.h"
#include "report/export/svg.h"
#include "report/export/trace.h"
#include "report/html/run_page.h"
#include "report/html/study_pages.h"
#include "report/json/json.h"
#include "report/serving.h"
#include "report/studies/compared_sweep.h"
#include "report/text/catalog.h"
#include "report/text/text.h"
#include "scenario/document.h"
#include "scenario/schema.h"
#include "serving/serve.h"
#include "study/answer.h"
#include "study/plan/read_plan.h"

namespace streamsim {
namespace {

Answer answer_with(const Verdict& verdict, const Arguments& arguments) {
  return {.output = arguments.has("json") ? json_report(verdict) : text_report(verdict), .passes = verdict.safe()};
}

Answer verify_scenario(const Arguments& arguments) {
  const Document document(request_of(arguments));
  try {
    return answer_with(verify(document.scenario(), {.jobs = jobs_of(arguments), .finds_largest_batch = false}),
                       arguments);
  } catch (const ScenarioError& error) {
    document.blame(error);
  }
}

void check_flags(const Scenario& scenario, const Arguments& arguments) {
  if (arguments.has("csv") && !is_serving(scenario))
    throw InputError("--csv writes a row for each request, so it needs 'phase: serve'");
  for (const char* flag : {"ops", "svg", "no-fold"})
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
  const ComparedSweep sweep = compare_sweep(
      document, options, arguments.has("json") ? describe_comparison(detail) : nullptr, ProgressBar().monitor());
  Answer answer{arguments.has("json") ? compared_sweep_json(sweep) : compared_sweep_text(sweep)};
  answer.passes = std::ranges::any_of(sweep.points, &ComparedPoint::fits);
  answer.add(Severity::warning, warnings_of(sweep));
  write_page(arguments, document, [&] { return compared_sweep_page(sweep); });
  return answer;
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
  const bool draws = arguments.has("trace") || arguments.has("svg");
  const bool sweeps = compares && document.find("sweep") && !draws;
  const RunOptions options{.jobs = jobs_of(arguments),
                           .fold = !arguments.has("no-fold"),
                           .whole_timeline = draws || arguments.has("ops") || (arguments.has("html") && !sweeps)};
  if (sweeps) return compare_each_point(document, options, arguments);
  try {
    const Scenario scenario = document.scenario();
    check_flags(scenario, arguments);
    Answer reported = compares ? report_steps(compare(scenario, options), scenario, document, arguments)
                      : is_serving(scenario)
                          ? report_serving(serve(scenario, arguments.has("trace")), scenario, document, arguments)
                          : report_steps(simulate(scenario, options), scenario, document, arguments);
    if (compares && document.find("sweep"))
      reported.note("--trace and --svg show one step, so 'sweep' is ignored; --html plots it");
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

Answer list(const Arguments& arguments) {
  const std::string& what = arguments.operands.front();
  if (what == "devices") return {list_devices()};
  if (what == "models") return {list_models()};
  if (what == "operators") return {list_operators()};
  if (what == "software") return {list_software()};
  throw InputError(
      fmt::format("cannot list '{}'{}", what, suggestion(what, {"devices", "models", "software", "operators"})));
}

// Only its keys tell what a file describes. JSON is most likely a checkpoint's config.
std::string show_file(const std::string& path) {
  if (std::filesystem::is_directory(path)) return show(load_model(path));
  std::vector<InputError> errors;
  const auto shown_as = [&](auto load) -> std::optional<std::string> {
    try {
      return show(load(path));
    } catch (const InputError& error) {
      errors.push_back(error);
      return std::nullopt;
    }
  };
  if (const auto text = shown_as(load_device)) return *text;
  if (const auto text = shown_as(load_model)) return *text;
  if (const auto text = shown_as(load_software)) return *text;
  const auto cause = [&](std::size_t attempt) { return first_line(errors[attempt].diagnostic()); };
  if (path.ends_with(".json") || (cause(0) == cause(1) && cause(1) == cause(2))) throw InputError(errors[1]);
  const Node file = parse_file(read_file(path, {}));
  std::vector<std::ptrdiff_t> known;
  for (const Section* section : {&keys::device, &keys::model, &keys::software})
    known.push_back(std::ranges::count_if(file.children, [&](const Node& key) { return section->find(key.key); }));
  if (const auto most = std::ranges::max_element(known); std::ranges::count(known, *most) == 1)
    throw InputError(errors[most - known.begin()]);
  throw InputError(fmt::format("'{}' is neither a device ({}), nor a model ({}), nor a software profile ({})", path,
                               cause(0), cause(1), cause(2)));
}

Answer show_named(const Arguments& arguments) {
  const std::string& name = arguments.operands.front();
  if (find_preset("devices", name)) return {show(load_device(name))};
  if (find_preset("models", name)) return {show(load_model(name))};
  if (find_preset(software_folder, name)) return {show(load_software(name))};
  Words names;
  for (const Preset& preset : presets()) names.emplace_back(preset.name);
  for (const KindInfo& kind : operator_kinds()) {
    if (kind.name == canonical(name)) return {show(kind)};
    names.emplace_back(kind.name);
  }
  if (std::error_code ignored; std::filesystem::exists(name, ignored)) return {show_file(name)};
  const std::string hint = suggestion(name, names);
  throw InputError(fmt::format("no device, model, software, operator or file is named '{}'{}", name,
                               hint.empty() ? "; see 'streamsim list devices|models|software|operators'" : hint));
}

Answer schema(const Arguments& /*arguments*/) { return {scenario_schema(keys::plan)}; }

constexpr std::string_view study_flags = "set model device json verbose ops trace html svg no-fold jobs";

constexpr auto table = std::to_array<Command>({
    {"run", "[SCENARIO]", "set model device json verbose ops trace html svg csv no-fold jobs", study_scenario<false>,
     "How long does a step take, why, and does it fit?",
     "SCENARIO is a YAML or JSON file, or - for standard input. With --model, --device and --set no file is needed.",
     "streamsim run scenarios/llama-decode.yaml --set workload.batch=128\n"
     "streamsim run --device h100-sxm --model qwen3-32b --set parallel.tp=8 \\\n"
     "  --set 'workload={phase: prefill, batch: 4, tokens: 4096}'"},
    {"compare", "[SCENARIO]", study_flags, study_scenario<true>, "What do more streams buy?",
     "Sets one stream beside the best schedule found, with every rewrite allowed unless schedule.overlap says "
     "otherwise. With a 'sweep', it compares at each point and says where overlap starts to pay. SCENARIO is given as "
     "for run.",
     "streamsim compare scenarios/qwen3-32b-prefill.yaml\n"
     "streamsim compare scenarios/qwen3-32b-prefill.yaml --device l40s --trace trace.json"},
    {"verify", "SCENARIO", "set model device json jobs", verify_scenario, "Is this stream program safe?",
     "Checks schedule.program, or else the program that the scenario's policy makes, for missing waits, overwritten "
     "inputs, unrecorded events and deadlocks. It also lists the events and barriers that could go.",
     "streamsim verify scenarios/stream-program.yaml"},
    {"sweep", "SCENARIO", "set model device json ops html csv no-fold jobs", sweep_scenario,
     "How does the result move across these settings?",
     "Runs every combination of the values under the scenario's 'sweep' key. With --csv, rows are written as they "
     "finish, and the same command resumes an interrupted sweep. Under mpirun the ranks share the points.",
     "streamsim sweep scenarios/decode-sweep.yaml --csv points.csv\n"
     "streamsim sweep scenarios/llama-decode.yaml --set 'sweep.workload.batch=[1, 8, 64]'"},
    {"plan", "[SCENARIO]", "set model device json output html jobs", plan_scenario,
     "Which devices and layout meet my limits most cheaply?",
     "Searches what the scenario leaves open, under its 'plan' key, and confirms the leaders by full simulation. "
     "--output writes the winner as a scenario. With a 'sweep', each point is planned.",
     "streamsim plan scenarios/plans/serving.yaml --output winner.yaml\n"
     "streamsim plan scenarios/plans/training.yaml --set parallel.tp=8"},
    {"calibrate", "FILE...", "device output check op pool rows csv html json jobs", calibrate_device,
     "How well does a device match my measurements, and which fits them?",
     "Each FILE is a kernel table, as scripts/measure_kernels.py writes, or an unedited nccl-tests log. The output is "
     "a small device file that extends --device.",
     "streamsim calibrate --device h100-sxm gemm.csv all_reduce.log --output my-h100.yaml\n"
     "streamsim calibrate --device my-h100.yaml attention.csv --check"},
    {"validate", "RUNS", "set model device json csv html jobs", validate_runs,
     "How close are the predictions to runs that were measured?",
     "RUNS is a YAML list or JSON lines. Each run has an 'id', a 'scenario' (a map or a path), perhaps a 'source', and "
     "either 'measured', which maps result keys to numbers, or 'benchmark', a result file of 'vllm bench serve' or "
     "SGLang's bench_serving. --set changes every run. The status is 1 if a run is refused or does not fit.",
     "streamsim validate scenarios/runs/held-out.yaml --html accuracy.html  # status 1"},
    {"list", "devices|models|software|operators", "", list, "What ships with streamsim?",
     "'streamsim show NAME' gives the figures of one.", "streamsim list devices"},
    {"show", "NAME", "", show_named, "What are the figures of a device, a model, a software profile or an operator?",
     "NAME may also be the path of a device, model or software file, or a Hugging Face config.json or its folder.",
     "streamsim show h100-sxm\nstreamsim show path/to/config.json"},
    {"schema", "", "", schema, "Which keys may a scenario have?",
     "Prints a JSON Schema, with which an editor completes and checks scenarios. Save it, and start a scenario with "
     "the line '# yaml-language-server: $schema=streamsim.schema.json'.",
     "streamsim schema > streamsim.schema.json"},
    {"completion", "bash|zsh|fish", "", completion_script, "How does my shell complete these commands?",
     "Prints a script that completes commands, flags, preset names and files. An installed streamsim has these "
     "already.",
     "streamsim completion bash"},
});

}  // namespace

std::span<const Command> commands() { return table; }

}  // namespace streamsim
