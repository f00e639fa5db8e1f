#include "report/fusion.h"

#include <fmt/core.h>

#include <array>
#include <set>
#include <tuple>

#include "report/text/layout.h"

namespace streamsim {
namespace {

// In the order of Obstacle.
constexpr auto reasons = std::to_array<std::string_view>({
    "one is neither pointwise nor a reduction",
    "one has a time, a stream or an estimator of its own",
    "they run on different ranks",
    "the kernel would be too large, or they are too far apart",
    "one must run after the other",
    "their loops differ in size",
    "they walk a common buffer differently",
    "one reaches a common buffer through an index",
    "they share no more than a scalar",
    "another operator must run between them",
});

std::string_view reason_for(const Unfused& pair) { return reasons.at(static_cast<std::size_t>(pair.obstacle)); }

// Blocks that differ in size or stage repeat each other's names.
std::vector<Unfused> refusals(const Result& result, Detail detail) {
  std::vector<Unfused> distinct;
  std::set<std::tuple<std::string_view, std::string_view, Obstacle>> seen;
  for (const Unfused& pair : result.outcome.job.graph->workload().unfused)
    if ((detail == Detail::every_operator || pair.obstacle != Obstacle::whole) &&
        seen.emplace(pair.first, pair.second, pair.obstacle).second)
      distinct.push_back(pair);
  return distinct;
}

}  // namespace

std::string fusion_section(const Scenario& scenario, const Result& result, Detail detail) {
  constexpr std::size_t most_in_a_summary = 6;
  if (fusion_of(scenario) == Fusion::none) return "";
  const Totals& totals = result.totals;
  Table figures("lrr");
  figures.add({"", "Before", "After"});
  figures.add({"Kernels", with_commas(totals.kernels + totals.kernels_saved), with_commas(totals.kernels)});
  figures.add({"Memory traffic", to_text(totals.hbm_bytes + totals.bytes_saved), to_text(totals.hbm_bytes)});
  figures.add({"Loop reorders", "0", with_commas(totals.loop_reorders)});

  const std::vector<Unfused> refused = refusals(result, detail);
  const std::size_t shown = detail == Detail::summary ? std::min(refused.size(), most_in_a_summary) : refused.size();
  Table apart("lw");
  if (shown > 0) apart.add({"Left apart", "Because"});
  for (const Unfused& pair : std::span(refused).first(shown))
    apart.add({clipped(pair.first + ", " + pair.second, page_width / 2), std::string(reason_for(pair))});
  return section(
      fmt::format("Fusion: {}", name_of(fusion_of(scenario))),
      figures.text() + (shown > 0 ? "\n" + apart.text() : "") +
          (shown < refused.size() ? paragraph(fmt::format("and {} more; --ops lists every one", refused.size() - shown))
                                  : ""));
}

Page::Section fusion_page_section(const Scenario& scenario, const Result& result) {
  if (fusion_of(scenario) == Fusion::none) return {};
  const Totals& totals = result.totals;
  Page::Section section{
      .heading = fmt::format("Fusion: {}", name_of(fusion_of(scenario))),
      .figures = {
          {"Kernels", with_commas(totals.kernels), "Unfused: " + with_commas(totals.kernels + totals.kernels_saved)},
          {"Memory traffic", to_text(totals.hbm_bytes), "Unfused: " + to_text(totals.hbm_bytes + totals.bytes_saved)},
          {"Loop reorders", with_commas(totals.loop_reorders)}}};
  for (const Unfused& pair : refusals(result, Detail::summary))
    section.table.rows.push_back({{pair.first + ", " + pair.second}, {std::string(reason_for(pair))}});
  if (!section.table.rows.empty()) section.table.columns = {"Left apart", "Because"};
  return section;
}

void write_fusion(JsonWriter& json, const Scenario& scenario, const Result& result, Detail detail) {
  if (fusion_of(scenario) == Fusion::none) return;
  json.key("fusion").object(JsonWriter::lines, [&] {
    json.key("mode").value(name_of(fusion_of(scenario)));
    json.key("kernels_before").value(result.totals.kernels + result.totals.kernels_saved);
    json.key("hbm_before_bytes").value(result.totals.hbm_bytes + result.totals.bytes_saved);
    json.key("refused").array(JsonWriter::lines, [&] {
      for (const Unfused& pair : refusals(result, detail)) {
        json.object(JsonWriter::one_line, [&] {
          json.key("operators").value(Words{pair.first, pair.second});
          json.key("reason").value(reason_for(pair));
        });
      }
    });
  });
}

}  // namespace streamsim
