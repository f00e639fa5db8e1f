#include <gmock/gmock.h>

#include "cli/invoke.h"
#include "report/html/study_pages.h"
#include "report/studies/sweep.h"
#include "report/studies/sweep_lines.h"

namespace streamsim {
namespace {

using ::testing::AllOf;
using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

const std::string swept_layouts =
    "cluster: {device: h100-sxm}\nmodel: {layers: 2, hidden: 512, heads: 8, ffn: 1024, vocab: 1024}\n"
    "workload: {phase: decode, batch: 4}\nsweep: {parallel: [{tp: 2}, {tp: 1, pp: 2}]}\n";

SweepSettings columns_of_sweep(const std::string& axes, SweepSettings::Layout layout = SweepSettings::varying) {
  return {sweep_axes(Document::from_text("sweep: " + axes)), layout};
}

// A point of a server with these devices, throughput and rejections.
SweepPoint served_point(std::size_t index, double devices, double tokens_per_s, double rejected) {
  SweepPoint point{index, PointStatus::ok};
  point.figures[sweep_column("devices")] = devices;
  point.figures[sweep_column("tokens_per_s")] = tokens_per_s;
  point.figures[sweep_column("rejected")] = rejected;
  return point;
}

TEST(SweepReports, AMapBecomesAColumnForEachKey) {
  const std::string axes =
      "{cluster.device: [l4, {extends: l40s, sms: 9}], workload.pools: "
      "[{prefill: {replicas: 1, max_batch: 8}, decode: {replicas: 2}}, {prefill: {replicas: 3, max_batch: 8}}]}";
  const SweepSettings settings = columns_of_sweep(axes);
  EXPECT_THAT(settings.keys(), ElementsAre("cluster.device", "cluster.device.sms", "workload.pools.prefill.replicas",
                                           "workload.pools.decode.replicas"));
  EXPECT_THAT(settings.texts(3), ElementsAre("l40s", "9", "3", ""));
  EXPECT_EQ(settings.label(0), "device l4, prefill.replicas 1, decode.replicas 2");
  EXPECT_EQ(columns_of_sweep(axes, SweepSettings::flat).keys().size(), 5);
  EXPECT_EQ(columns_of_sweep("{parallel: [{}, {tp: 2}]}").label(0), "the plain parallel");
  EXPECT_THAT(columns_of_sweep("{parallel: [{tp: 1, pp: 2}, {tp: 2}], parallel.tp: [4]}").texts(0),
              ElementsAre("2", "4"));
}

TEST(SweepReports, ValuesWithUnitsGoBySize) {
  const SweepSettings settings = columns_of_sweep("{cluster.network.bandwidth: [1 TB/s, 400 Gb/s, 100 GB/s]}");
  EXPECT_EQ(settings.cells(1).front().number, 50e9);
  const Abscissa x = abscissa_of(settings).value();
  EXPECT_EQ(x.title(), "cluster.network.bandwidth (Gb/s)");
  EXPECT_THAT(x.numbers, ElementsAre(DoubleEq(8000), DoubleEq(400), DoubleEq(800)));
  EXPECT_THAT(lines_along(x, settings), ElementsAre(ElementsAre(1, 2, 0)));
}

TEST(SweepReports, NoReportHasYamlAndTheBestIsMarked) {
  const Sweep sweep = run_sweep(Document::from_text(swept_layouts));
  EXPECT_THAT(sweep_table(sweep),
              AllOf(HasSubstr("parallel.tp  parallel.pp"), HasSubstr("  best\n"), Not(HasSubstr("{"))));
  const Page page = sweep_page(sweep);
  EXPECT_THAT(page.answer, Not(HasSubstr("{")));
  EXPECT_EQ(std::ranges::count(page.sections.at(0).bars.bars, Page::Tone::best, &Page::Bar::tone), 1);
  EXPECT_EQ(page.sections.at(1).table.columns.front(), "Status");
}

TEST(SweepReports, AFileWithAMapInOneCellStillResumes) {
  const ScratchFolder folder;
  const Words command{"sweep", folder.write("sweep.yaml", swept_layouts), "--csv", folder.path("points.csv")};
  const std::string table = invoke(command).out;
  const Words flat = split(folder.read("points.csv"), '\n');
  EXPECT_THAT(flat[0], StartsWith("point,parallel.tp,parallel.pp,status,"));
  const auto from = [](const std::string& line, const std::string& word) {
    return line.substr(line.find(word)) + "\n";
  };
  const std::string kept = "point,parallel," + from(flat[0], "status") + "0,{tp: 2}," + from(flat[1], "ok");
  folder.write("points.csv", kept);
  const Invocation resumed = invoke(command);
  EXPECT_THAT(resumed.err, HasSubstr("1 of 2 points"));
  EXPECT_EQ(resumed.out, table);
  EXPECT_EQ(folder.read("points.csv"), kept + "1,\"{tp: 1, pp: 2}\"," + from(flat[2], "ok"));
}

TEST(SweepReports, AServerThatRejectsRequestsSaysSoAndDoesNotWin) {
  const Sweep sweep{sweep_axes(Document::from_text("sweep: {workload.replicas: [1, 2, 4]}")),
                    {served_point(0, 1, 900, 12), served_point(1, 2, 1000, 0), served_point(2, 4, 1010, 0)}};
  EXPECT_THAT(sweep_table(sweep), AllOf(HasSubstr("Rejected"), HasSubstr("  rejects 12\n")));
  EXPECT_EQ(sweep_page(sweep).answer,
            "2 of 3 points are feasible, and the highest throughput is 500 tokens/s for each device, with replicas 2. "
            "Requests are rejected at 1 more.");
}

TEST(SweepReports, AServerThatDoesNotStartHasNoTimes) {
  const Sweep sweep = run_sweep(Document::from_text(
      swept_layouts, {"workload={phase: serve, requests: {count: 2, input_tokens: 8, output_tokens: 2}}",
                      "sweep={cluster.device.memory.capacity: [1 MB]}"}));
  EXPECT_EQ(sweep.points[0].status, PointStatus::does_not_fit);
  for (const std::string_view column : {"makespan_s", "tokens_per_s", "ttft_p50_s", "tpot_p99_s"})
    EXPECT_FALSE(sweep.points[0].figure(column)) << column;
  EXPECT_THAT(sweep_table(sweep), Not(HasSubstr("0 s")));
}

TEST(SweepReports, ANearTieGoesToTheLowerLatency) {
  Sweep sweep{sweep_axes(Document::from_text("sweep: {workload.max_batch: [1, 2, 4]}")),
              {served_point(0, 1, 1000, 0), served_point(1, 1, 995, 0), served_point(2, 1, 900, 0)}};
  for (SweepPoint& point : sweep.points)
    point.figures[sweep_column("ttft_p99_s")] = 3 - static_cast<double>(point.index);
  EXPECT_THAT(sweep_page(sweep).answer, HasSubstr("with max_batch 2"));
}

}  // namespace
}  // namespace streamsim
