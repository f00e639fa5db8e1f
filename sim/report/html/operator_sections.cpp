#include "report/html/operator_sections.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/operator_groups.h"
#include "report/shape.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

constexpr std::size_t most_groups = 2000;
constexpr std::size_t longest_label = 160;
constexpr double tera = 1e12;

std::vector<Page::Cell> row_of(const OperatorGroup& group, const Sides& sides) {
  std::vector<Page::Cell> row{{clipped(group.op().label(), longest_label)},
                              {std::string(group.op().kind_name())},
                              {shape_of(*group.graph, group.longest.task)},
                              {std::string(name_of(group.longest.cost->bound))}};
  for (const OperatorSum& sum : group.sides) {
    row.push_back({with_commas(sum.calls), static_cast<double>(sum.calls)});
    row.push_back(cell_of(sum.time));
  }
  const OperatorSum& last = group.sides.back();
  const double part = share(last.time, sides.back().result->makespan());
  const double slowdown = share(last.time, last.alone);
  row.push_back({percent(part), part});
  row.push_back(slowdown > 0 ? Page::Cell{fmt::format("{:.2f}x", slowdown), slowdown} : Page::Cell{});
  return row;
}

// By name, the peaks that these operators can reach.
std::map<std::string, OpRate> peaks_for(const std::vector<OperatorGroup>& groups, const Device& device) {
  std::map<std::string, OpRate> peaks;
  for (const OperatorGroup& group : groups) {
    const Work& work = group.longest.cost->work;
    for (const DType dtype : all_dtypes)
      if (work.mma_ops[dtype] > 0 && device.multiplies(dtype))
        peaks[fmt::format("{} matrix", name_of(dtype))] = device.matrix_peak(dtype);
    if (work.total_mma_ops() == 0 && work.total_vector_ops() > 0)
      peaks["fp32 vector"] = device.vector_peak(DType::fp32);
  }
  return peaks;
}

}  // namespace

Page::Section roofline_section(const Device& device, const Sides& sides, Rank rank) {
  constexpr double elbow_room = 3;
  std::vector<OperatorGroup> groups = operator_groups(sides, rank);
  groups.resize(std::min(groups.size(), most_groups));
  Page::Plot plot{.x = {.title = "FLOP for each byte of memory traffic", .log = true},
                  .y = {.title = "TFLOP/s", .log = true}};
  std::vector<double> intensities;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    Page::Series series{sides.size() > 1 ? std::string(sides[side].label) : "Operators", Page::Mark::points};
    for (const OperatorGroup& group : groups) {
      const OperatorSum& sum = group.sides[side];
      if (sum.flops == 0 || sum.hbm_bytes == 0 || sum.time.count == 0 || group.op().about().role == Role::comm)
        continue;
      intensities.push_back(sum.flops / sum.hbm_bytes);
      series.points.push_back({intensities.back(), sum.flops / seconds(sum.time) / tera,
                               fmt::format("{}: {}", clipped(group.op().label(), longest_label), to_text(sum.time))});
    }
    plot.series.push_back(std::move(series));
  }
  const double bandwidth = device.memory_bandwidth.per_second;
  if (intensities.empty() || bandwidth <= 0) return {};
  const auto peaks = peaks_for(groups, device);
  for (const auto& [name, peak] : peaks) intensities.push_back(peak.per_second / bandwidth);
  std::erase(intensities, 0);
  const auto [least, most] = std::ranges::minmax(intensities);
  for (const auto& [name, peak] : peaks)
    plot.series.push_back({fmt::format("{} peak, {}", name, to_text(peak)),
                           Page::Mark::guide,
                           {{least / elbow_room, least / elbow_room * bandwidth / tera},
                            {peak.per_second / bandwidth, peak.per_second / tera},
                            {most * elbow_room, peak.per_second / tera}}});
  return {.heading = "Roofline",
          .paragraph = fmt::format("Each point is an operator, summed over its calls. Under the slope, {} of memory "
                                   "bandwidth is the limit; under the flat, arithmetic is.",
                                   to_text(device.memory_bandwidth)),
          .plots = {std::move(plot)}};
}

Page::Section operators_section(const Sides& sides, Rank rank) {
  const std::vector<OperatorGroup> groups = operator_groups(sides, rank);
  Page::Section section{
      .heading = "Operators, on " + sides.back().result->summary->name_of_rank(rank),
      .paragraph = fmt::format("Share is of the step, and slowdown is against running alone{}.",
                               sides.size() > 1 ? fmt::format(" (both for {})", sides.back().label) : ""),
      .table = {.columns = {"Operator", "Kind", "Shape", "Bound"}}};
  if (groups.size() > most_groups)
    section.paragraph += fmt::format(" These are the {} costliest of {}; --ops lists every one.",
                                     with_commas(most_groups), with_commas(std::ssize(groups)));
  Words& columns = section.table.columns;
  for (const Side& side : sides)
    columns.insert(columns.end(), {"Calls", sides.size() > 1 ? std::string(side.label) : "Time"});
  columns.insert(columns.end(), {"Share", "Slowdown"});
  for (const OperatorGroup& group : std::span(groups).first(std::min(groups.size(), most_groups)))
    section.table.rows.push_back(row_of(group, sides));
  return section;
}

}  // namespace streamsim
