#include "cli/sweep_command.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/flag_values.h"
#include "cli/output_file.h"
#include "cli/progress.h"
#include "cli/row_file.h"
#include "report/html/study_pages.h"
#include "report/studies/sweep.h"
#include "study/executor/parallel_map.h"
#include "study/executor/world.h"

namespace streamsim {
namespace {

void check_all_ranks_have(const std::string& id) {
  const Words ids = World::instance().exchange(id);
  if (std::ranges::count(ids, id) != std::ssize(ids))
    throw InputError("the ranks read different scenarios; each needs the same files and the same program");
}

// The row of each point, or "" where the file has none.
Words rows_in(const RowFile& file, const Sweep& sweep, const std::string& id) {
  Words rows(sweep.size());
  std::size_t line = 1;
  for (const std::string& row : file.rows()) {
    ++line;
    const std::optional<std::size_t> point = point_of_row(sweep.axes(), row, id);
    if (!point)
      file.refuse(line,
                  "this row is not of this sweep: it was edited, or the scenario or a file that it names has changed");
    if (!rows[*point].empty()) file.refuse(line, "this row repeats a point");
    rows[*point] = row;
  }
  return rows;
}

// Only rank 0 has read the file, so the others follow its list.
std::vector<std::size_t> points_to_run(const Words& rows, bool needs_all) {
  std::string marks;
  for (const std::string& row : rows) marks += needs_all || row.empty() ? 'x' : '-';
  marks = World::instance().exchange(World::instance().leads() ? marks : "").front();
  std::vector<std::size_t> points;
  for (std::size_t point = 0; point < marks.size(); ++point)
    if (marks[point] == 'x') points.push_back(point);
  return points;
}

// Fills in the missing rows, and returns the JSON of the points where there is a `detail` for it.
Words run_points(const Sweep& sweep, const std::string& id, const RunOptions& options, std::optional<Detail> detail,
                 Words& rows, RowFile* file) {
  const std::vector<std::size_t> points = points_to_run(rows, detail.has_value());  // a row is not a whole result
  const int spare_threads = options.jobs / static_cast<int>(std::max<std::size_t>(1, points.size()));
  const RunOptions each{
      .jobs = std::max(1, spare_threads), .fold = options.fold, .finds_largest_batch = detail.has_value()};
  const auto row_then_json = [&](std::size_t i) {
    const PointOutcome outcome = sweep.run(points[i], each);
    return sweep_row(sweep.axes(), points[i], outcome, id) +
           (detail ? point_json(sweep.axes(), points[i], outcome, *detail) : "");
  };
  Progress progress(World::instance().leads() ? points.size() : 0);
  Words records = spread(points.size(), options.jobs, row_then_json, [&](std::size_t i, const std::string& record) {
    progress.advance();
    if (!rows[points[i]].empty()) return;
    rows[points[i]] = record.substr(0, record.find('\n') + 1);
    if (file) file->append(rows[points[i]]);
  });
  for (std::string& record : records) record.erase(0, record.find('\n') + 1);
  return records;
}

void add_notes(const SweepTally& tally, Words& notes) {
  constexpr std::int64_t most_warnings = 8;
  const std::int64_t shown = std::min<std::int64_t>(std::ssize(tally.warnings), most_warnings);
  for (std::int64_t i = 0; i < shown; ++i) notes.push_back("warning: " + tally.warnings[i]);
  if (const std::int64_t rest = std::ssize(tally.warnings) - shown; rest > 0)
    notes.push_back(fmt::format("--json and --csv have {}", counted(rest, "more warning")));
  if (tally.errors > 0) notes.push_back(counted(tally.errors, "point") + " could not run");
}

}  // namespace

Answer sweep_scenario(const Arguments& arguments) {
  const RunOptions options{.jobs = jobs_of(arguments), .fold = !arguments.has("no-fold")};
  std::optional<Detail> detail;
  if (arguments.has("json")) detail = arguments.has("ops") ? Detail::every_operator : Detail::summary;
  if (arguments.has("ops") && !detail) throw InputError("--ops needs --json in a sweep");
  const auto path = output_path(arguments, "csv");
  const auto page_path = output_path(arguments, "html");
  const Document document(request_of(arguments));
  for (const auto& output : {path, page_path}) refuse_to_overwrite_inputs(document, output);
  const Sweep sweep(document);
  const std::string id = STREAMSIM_VERSION "-" + document.digest();
  check_all_ranks_have(id);

  Answer answer;
  if (document.find("plan")) answer.notes.emplace_back("'plan' is ignored; 'streamsim plan' uses it");
  Words rows(sweep.size());
  std::unique_ptr<RowFile> file;
  if (path && World::instance().leads()) {
    file = std::make_unique<RowFile>(*path, sweep_header(sweep.axes()));
    rows = rows_in(*file, sweep, id);
    file->resume();
    if (!file->rows().empty())
      answer.notes.push_back(
          fmt::format("resumed '{}', which had {} of {} points", *path, file->rows().size(), rows.size()));
  }
  const Words json = run_points(sweep, id, options, detail, rows, file.get());
  if (!World::instance().leads()) return {};

  const SweepTally tally = tally_of(sweep.axes(), rows);
  const bool none_ran = tally.yes + tally.no == 0;
  if (file) file->finish(none_ran ? Words{} : rows);  // so that the mended scenario may use the file
  if (none_ran) {
    sweep.simulate(0, options);  // throws the first point's whole report
    throw InputError("no point of the sweep could run");
  }
  answer.output = detail ? sweep_json(json) : sweep_table(sweep.axes(), rows);
  answer.is_no = tally.yes == 0;
  add_notes(tally, answer.notes);
  if (page_path) {
    Page page = sweep_page(sweep.axes(), rows);
    if (const Node* name = document.find("name")) page.title = name->text;
    page.warnings = tally.warnings;
    page.scenario = document.to_yaml();
    write_output_file(*page_path, html(page));
  }
  return answer;
}

}  // namespace streamsim
