#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/flag_values.h"
#include "cli/progress.h"
#include "cli/sweep_file.h"
#include "report/html/study_pages.h"
#include "report/studies/sweep.h"
#include "study/executor/world.h"

namespace streamsim {
namespace {

void add_notes(const Sweep& sweep, Answer& answer) {
  constexpr std::int64_t most_warnings = 8;
  const Words warnings = sweep.warnings();
  const std::int64_t shown = std::min<std::int64_t>(std::ssize(warnings), most_warnings);
  answer.add(Severity::warning, Words(warnings.begin(), warnings.begin() + shown));
  if (const std::int64_t rest = std::ssize(warnings) - shown; rest > 0)
    answer.note(fmt::format("--json and --csv have {}", counted(rest, "more warning")));
  if (const std::int64_t errors = sweep.count(PointStatus::error); errors > 0)
    answer.note(counted(errors, "point") + " could not run");
}

}  // namespace

Answer sweep_scenario(const Arguments& arguments) {
  SweepOptions options{
      .jobs = jobs_of(arguments), .fold = !arguments.has("no-fold"), .whole_timeline = arguments.has("ops")};
  const bool as_json = arguments.has("json");
  if (arguments.has("ops") && !as_json) throw InputError("--ops needs --json in a sweep");
  if (as_json) options.describe = describe_point(arguments.has("ops") ? Detail::every_operator : Detail::summary);
  const Document document = document_of(arguments);
  const Axes axes = sweep_axes(document);
  const std::string id = STREAMSIM_VERSION "-" + document.digest();
  World& world = World::instance();
  world.require_same(id, "the ranks read different scenarios; each needs the same files and the same program");

  Answer answer;
  if (document.find("plan")) answer.note("'plan' is ignored; 'streamsim plan' uses it");
  std::optional<SweepFile> file;
  if (const auto path = arguments.value("csv"); path && world.is_root()) {
    const std::vector<SweepPoint>& saved = file.emplace(*path, axes, id).saved();
    if (!saved.empty())
      answer.note(fmt::format("resumed '{}', which had {} of {} points", *path, saved.size(), combination_count(axes)));
    if (!as_json) options.saved = saved;  // the JSON needs whole results, which the file does not have
    options.on_point = [&](const SweepPoint& point) { file->add(point); };
  }
  const Sweep sweep = [&] {
    ProgressBar bar;
    if (world.is_root()) options.monitor = bar.monitor(arguments.caller);
    return run_sweep(document, options);
  }();
  if (!world.is_root()) return {};

  if (sweep.count(PointStatus::error) == std::ssize(sweep.points)) {
    if (file) file->clear();  // so that the mended scenario may use it
    throw InputError(sweep.points.front().error.value_or(Diagnostic{.cause = "no point of the sweep could run"}));
  }
  if (file) file->sort();
  answer.output = as_json ? sweep_json(sweep) : sweep_table(sweep);
  answer.passes = sweep.count(PointStatus::ok) > 0;
  add_notes(sweep, answer);
  write_page(arguments, document, [&] {
    Page page = sweep_page(sweep);
    for (const std::string& warning : sweep.warnings()) page.warnings.push_back(printable(warning));
    return page;
  });
  return answer;
}

}  // namespace streamsim
