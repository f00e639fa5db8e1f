#include "report/studies/software_fit.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "report/export/csv.h"
#include "report/json/json_writer.h"
#include "report/studies/validation.h"
#include "report/tables.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

constexpr std::array<std::string_view, 4> evidence_names{"determined", "confounded", "weak", "unseen"};

std::string keys_in_a_sentence(Words keys) {
  if (keys.size() < 2) return join(keys);
  const std::string last = keys.back();
  keys.pop_back();
  return fmt::format("{} and {}", join(keys), last);
}

const KeyScore* score_of_key(const Validation& validation, const std::string& key) {
  const auto found = std::ranges::find(validation.scores, key, &KeyScore::key);
  return found == validation.scores.end() ? nullptr : &*found;
}

std::string fit_answer(const SoftwareFit& fit) {
  const KeyScore* main = score_of_key(fit.after, "serving.tpot_s.mean");
  if (main == nullptr) main = &*std::ranges::max_element(fit.after.scores, {}, &KeyScore::count);
  const auto change = [&](const KeyScore& score) {
    const KeyScore* before = score_of_key(fit.before, score.key);
    return fmt::format("{} goes from {} to {}", score.key, percent(before ? before->mean : 0), percent(score.mean));
  };
  const KeyScore& worst = *std::ranges::max_element(fit.after.scores, {}, &KeyScore::mean);
  return fmt::format("Fitted {} to {}: the mean error of {}.{}", fit.software,
                     counted(std::ssize(fit.after.runs) - fit.after.count(RunStatus::refused), "run"), change(*main),
                     worst.mean > main->mean ? fmt::format(" That of {}, which is the worst.", change(worst)) : "");
}

Page::Section fitted_constants(const SoftwareFit& fit) {
  constexpr std::array verdicts{"determine it", "confuse it with others", "say little of it", "hardly depend on it"};
  Page::Section part{.heading = "Constants", .table = {{"Key", "Start", "Fitted", "Likely range", "The runs"}}};
  for (const FittedConstant& each : fit.constants)
    if (each.evidence != FittedConstant::unseen || each.fitted != each.start)
      part.table.rows.push_back({{each.key},
                                 {each.text(each.start), each.start},
                                 {each.text(each.fitted), each.fitted},
                                 {fmt::format("{} to {}", each.text(each.range.low), each.text(each.range.high))},
                                 {verdicts.at(each.evidence)}});
  return part;
}

Page::Section left_open(const SoftwareFit& fit) {
  Words sentences;
  for (const Words& keys : fit.confounded)
    sentences.push_back(fmt::format("The runs could not tell apart {}.", keys_in_a_sentence(keys)));
  if (!sentences.empty()) sentences.push_back(fmt::format("The split among those follows {}.", fit.software));
  sentences.push_back(
      fmt::format("Nearby scenarios are in doubt by up to {}, so the profile has a run_error of {:.2g} for its ranges.",
                  percent(fit.doubt), fit.run_error));
  return {.heading = "What the runs leave open", .paragraph = join(sentences, " ")};
}

Page::Section run_to_add(const NextRun& next) {
  Words rows;
  for (const std::string& setting : next.settings) rows.push_back(fmt::format("--set '{}'", setting));
  if (!next.benchmark.empty()) rows.push_back("vllm bench serve --save-result " + next.benchmark);
  return {.heading = "Measure next",
          .paragraph = fmt::format("This is the run '{}' with other settings, and would cut the doubt to {}.",
                                   next.like, percent(next.doubt)),
          .listing = join(rows, "\n")};
}

Page::Section fit_errors(const SoftwareFit& fit) {
  Page::Section part{.heading = "Mean error", .table = {{"Key", "Runs", "Before", "Fitted", "Held apart"}}};
  for (const KeyScore& score : fit.after.scores) {
    std::vector<Page::Cell>& row =
        part.table.rows.emplace_back(std::vector<Page::Cell>{{score.key}, {with_commas(score.count), score.count}});
    for (const Validation* validation : {&fit.before, &fit.after, &fit.held_apart}) {
      const KeyScore* found = score_of_key(*validation, score.key);
      row.push_back(found ? Page::Cell{percent(found->mean), found->mean} : Page::Cell{});
    }
  }
  part.paragraph =
      fit.held_apart.runs.empty()
          ? "With one run, none can be held apart to test the fit."
          : "Held apart, a run is predicted from the other sources, or from the other runs if all have one.";
  return part;
}

std::vector<Page::Section> fit_sections(const SoftwareFit& fit) {
  std::vector<Page::Section> parts{fitted_constants(fit), left_open(fit)};
  if (fit.next) parts.push_back(run_to_add(*fit.next));
  parts.push_back(fit_errors(fit));
  return parts;
}

Page::Plot fit_plot(const SoftwareFit& fit, const std::string& key) {
  const Page::Unit unit = unit_of_key(key);
  const bool is_log = unit != Page::Unit::bytes;
  Page::Plot plot{key, {"Measured", unit, is_log}, {"Predicted", unit, is_log}, {}, true};
  for (const Validation* validation : {&fit.after, &fit.before}) {
    Page::Series series{validation == &fit.after ? "Fitted" : "Before", Page::Mark::points};
    for (const ScoredRun& run : validation->runs)
      for (const ScoredValue& value : run.values)
        if (value.key == key && value.predicted) series.points.push_back({value.measured, *value.predicted, run.id});
    plot.series.push_back(std::move(series));
  }
  return plot;
}

void write_constant(JsonWriter& json, const FittedConstant& constant) {
  json.object(one_line, [&] {
    json.key("key").value(constant.key);
    json.key("start").value(constant.start);
    json.key("fitted").value(constant.fitted);
    json.key("range").value(std::vector{constant.range.low, constant.range.high});
    json.key("evidence").value(spelled(constant.evidence, evidence_names));
  });
}

void write_next_run(JsonWriter& json, const NextRun& next) {
  json.object(lines, [&] {
    json.key("like").value(next.like);
    json.key("settings").value(next.settings);
    json.key("benchmark").value(next.benchmark);
    json.key("doubt").value(next.doubt);
  });
}

}  // namespace

std::string software_fit_text(const SoftwareFit& fit) {
  std::string text = paragraph(fit_answer(fit), "");
  for (const Page::Section& part : fit_sections(fit)) text += as_text(part);
  return text;
}

std::string software_fit_json(const SoftwareFit& fit) {
  JsonWriter json;
  json.object(lines, [&] {
    json.key("software").value(fit.software);
    json.key("constants").array(lines, [&] {
      for (const FittedConstant& constant : fit.constants) write_constant(json, constant);
    });
    json.key("confounded").value(fit.confounded);
    json.key("doubt").value(fit.doubt);
    json.key("run_error").value(fit.run_error);
    if (fit.next)
      write_next_run(json.key("next_run"), *fit.next);
    else
      json.key("next_run").literal("null");
    write_validation(json, fit.after);
    write_scores(json.key("errors_before"), fit.before.scores);
    write_scores(json.key("errors_held_apart"), fit.held_apart.scores);
    json.key("warnings").value(software_fit_warnings(fit));
  });
  return std::move(json).finish();
}

std::string software_fit_csv(const SoftwareFit& fit) {
  std::string text = csv_row(split("id,source,key,measured,before,fitted,held_apart", ','));
  for (std::size_t run = 0; run < fit.after.runs.size(); ++run) {
    const ScoredRun& scored = fit.after.runs[run];
    for (std::size_t value = 0; value < scored.values.size(); ++value) {
      Words cells{scored.id, scored.source, scored.values[value].key, fmt::format("{}", scored.values[value].measured)};
      for (const Validation* validation : {&fit.before, &fit.after, &fit.held_apart}) {
        const auto predicted = validation->runs.empty() ? std::nullopt : validation->runs[run].values[value].predicted;
        cells.push_back(predicted ? fmt::format("{}", *predicted) : "");
      }
      text += csv_row(cells);
    }
  }
  return text;
}

Page software_fit_page(const SoftwareFit& fit) {
  Page page{.title = "Fit of " + fit.software,
            .answer = fit_answer(fit),
            .sections = fit_sections(fit),
            .warnings = software_fit_warnings(fit)};
  Page::Section plots{.heading = "Predicted against measured", .paragraph = "A point on the diagonal is exact."};
  for (const KeyScore& score : fit.after.scores) plots.plots.push_back(fit_plot(fit, score.key));
  page.sections.push_back(std::move(plots));
  page.sections.push_back({.heading = "Runs, under the fitted profile", .table = errors_by_run(fit.after)});
  return page;
}

Words software_fit_warnings(const SoftwareFit& fit) {
  Words warnings = fit.warnings;
  std::ranges::move(validation_warnings(fit.after), std::back_inserter(warnings));
  return warnings;
}

}  // namespace streamsim
