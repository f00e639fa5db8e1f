#include "report/studies/validation.h"

#include <fmt/core.h>

#include <map>

#include "report/export/csv.h"
#include "report/json/json_writer.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

// `alignment` is as Table takes it, and may have columns to spare.
std::string text_of_table(const Page::Table& cells, std::string_view alignment) {
  if (cells.rows.empty()) return "";
  Table table(std::string(alignment.substr(0, cells.columns.size())));
  table.add(cells.columns);
  for (const auto& row : cells.rows) {
    Words texts;
    for (const Page::Cell& cell : row) texts.push_back(cell.text);
    table.add(texts);
  }
  return table.text();
}

std::string refusal_of(const ScoredRun& run) { return run.refusal ? first_line(*run.refusal) : ""; }

void write_scored_run(JsonWriter& json, const ScoredRun& run) {
  json.object(JsonWriter::one_line, [&] {
    json.key("id").value(run.id);
    json.key("source").value(run.source);
    json.key("status").value(name_of(run.status));
    json.key("predicted").object(JsonWriter::one_line, [&] {
      for (const ScoredValue& value : run.values)
        if (value.predicted) json.escaped_key(value.key).value(*value.predicted);
    });
    json.key("measured").object(JsonWriter::one_line, [&] {
      for (const ScoredValue& value : run.values) json.escaped_key(value.key).value(value.measured);
    });
    json.key("warnings").value(run.warnings);
    if (run.refusal) json.key("error").value(refusal_of(run));
  });
}

}  // namespace

std::string validation_text(const Validation& validation) {
  return paragraph(validation_tally(validation), "") +
         section("Error, as a share of the measurement", text_of_table(errors_by_key(validation), "lrrrrr")) +
         section("By source", text_of_table(errors_by_source(validation), "llrrrrr")) +
         section("Runs", text_of_table(errors_by_run(validation), "llrrrl"));
}

void write_scores(JsonWriter& json, const std::vector<KeyScore>& scores) {
  json.object(JsonWriter::lines, [&] {
    for (const KeyScore& score : scores) {
      json.escaped_key(score.key).object(JsonWriter::one_line, [&] {
        json.key("mean").value(score.mean);
        json.key("median").value(score.median);
        json.key("worst").value(score.worst);
        json.key("bias").value(score.bias);
        json.key("count").value(score.count);
      });
    }
  });
}

void write_validation(JsonWriter& json, const Validation& validation) {
  json.key("runs").array(JsonWriter::lines, [&] {
    for (const ScoredRun& run : validation.runs) write_scored_run(json, run);
  });
  json.key("unscored").value(validation.count(RunStatus::refused));
  write_scores(json.key("errors"), validation.scores);
  json.key("by_source").array(JsonWriter::lines, [&] {
    for (const SourceScores& each : validation.by_source) {
      json.object(JsonWriter::lines, [&] {
        json.key("source").value(each.source);
        write_scores(json.key("errors"), each.scores);
      });
    }
  });
}

std::string validation_json(const Validation& validation) {
  JsonWriter json;
  json.object(JsonWriter::lines, [&] { write_validation(json, validation); });
  return std::move(json).finish();
}

std::string validation_csv(const Validation& validation) {
  const auto cell = [](std::optional<double> number) { return number ? fmt::format("{}", *number) : ""; };
  std::string text = csv_row(split("id,source,key,measured,predicted,relative_error,status,warnings,error", ','));
  for (const ScoredRun& run : validation.runs)
    for (const ScoredValue& value : run.values)
      text += csv_row({run.id, run.source, value.key, cell(value.measured), cell(value.predicted), cell(value.error()),
                       std::string(name_of(run.status)), join(run.warnings, " | "), refusal_of(run)});
  return text;
}

Words validation_warnings(const Validation& validation) {
  Words sentences;
  Words warnings;
  std::map<std::string, Words> ids;
  for (const ScoredRun& run : validation.runs) {
    if (run.refusal) sentences.push_back(fmt::format("run '{}' is not scored: {}", run.id, refusal_of(run)));
    for (const std::string& warning : run.warnings) {
      if (!ids.contains(warning)) warnings.push_back(warning);
      ids[warning].push_back(run.id);
    }
  }
  for (const std::string& warning : warnings) {
    const Words& having = ids.at(warning);
    const std::string others = having.size() > 1 ? " and " + counted(std::ssize(having) - 1, "other") : "";
    sentences.push_back(fmt::format("run '{}'{}: {}", having.front(), others, warning));
  }
  return sentences;
}

}  // namespace streamsim
