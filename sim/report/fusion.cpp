#include "report/fusion.h"

#include <fmt/core.h>

#include "frontends/common/step_metrics.h"
#include "report/text/layout.h"

namespace streamsim {

std::string fusion_section(const Result& result, Detail detail) {
  constexpr std::size_t most_in_a_summary = 6;
  if (result.fusion == Fusion::none) return "";
  const Totals& totals = result.totals;
  Table figures("lrr");
  figures.add({"", "Before", "After"});
  figures.add({"Kernels", with_commas(totals.kernels + totals.kernels_saved), with_commas(totals.kernels)});
  figures.add({"Memory traffic", to_text(totals.hbm_bytes + totals.bytes_saved), to_text(totals.hbm_bytes)});
  figures.add({"Loop reorders", "0", with_commas(totals.loop_reorders)});

  const std::vector<LeftApart> refused = left_apart(result, detail);
  const std::size_t shown = detail == Detail::summary ? std::min(refused.size(), most_in_a_summary) : refused.size();
  Table apart("lw");
  if (shown > 0) apart.add({"Left apart", "Because"});
  for (const LeftApart& pair : std::span(refused).first(shown))
    apart.add({clipped(pair.first + ", " + pair.second, page_width / 2), pair.reason});
  return section(
      fmt::format("Fusion: {}", name_of(result.fusion)),
      figures.text() + (shown > 0 ? "\n" + apart.text() : "") +
          (shown < refused.size() ? paragraph(fmt::format("and {} more; --ops lists every one", refused.size() - shown))
                                  : ""));
}

Page::Section fusion_page_section(const Result& result) {
  if (result.fusion == Fusion::none) return {};
  const Totals& totals = result.totals;
  Page::Section section{
      .heading = fmt::format("Fusion: {}", name_of(result.fusion)),
      .figures = {
          {"Kernels", with_commas(totals.kernels), "Unfused: " + with_commas(totals.kernels + totals.kernels_saved)},
          {"Memory traffic", to_text(totals.hbm_bytes), "Unfused: " + to_text(totals.hbm_bytes + totals.bytes_saved)},
          {"Loop reorders", with_commas(totals.loop_reorders)}}};
  for (const LeftApart& pair : left_apart(result, Detail::summary))
    section.table.rows.push_back({{pair.first + ", " + pair.second}, {pair.reason}});
  if (!section.table.rows.empty()) section.table.columns = {"Left apart", "Because"};
  return section;
}

}  // namespace streamsim
