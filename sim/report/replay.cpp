#include "report/replay.h"

#include <fmt/core.h>

#include <array>
#include <map>

#include "frontends/replay/kineto/recording.h"
#include "report/text/figures.h"

namespace streamsim {
namespace {

struct DependencyKind {
  std::string_view key;
  std::string_view title;
  Dependencies ReplayFacts::* counts;
};

constexpr auto dependency_kinds = std::to_array<DependencyKind>({
    {"stream_order", "Order on a stream", &ReplayFacts::stream_order},
    {"launches", "Launch by the host", &ReplayFacts::launches},
    {"stream_waits", "Wait between streams", &ReplayFacts::stream_waits},
    {"host_waits", "Host waits for the device", &ReplayFacts::host_waits},
});

std::string against_the_trace(const Sides& sides) {
  const Measured& measured = sides.front().result->replay->measured;
  Table table("l" + std::string(sides.size() + 1, 'r'));
  const auto add = [&](Words cells, const auto& figure) {
    for (const Side& side : sides) cells.push_back(figure(side));
    table.add(std::move(cells));
  };
  add({"", "Measured"}, [](const Side& side) { return std::string(side.label.empty() ? "Replayed" : side.label); });
  add({"Span", to_text(measured.makespan)}, [](const Side& side) { return to_text(side.result->makespan()); });
  add({"Against the measured span", ""}, [&](const Side& side) {
    return fmt::format("{:+.2f}%", 100 * share(side.result->makespan() - measured.makespan, measured.makespan));
  });
  const auto add_part = [&](std::string name, Time recorded, Time Breakdown::* part) {
    add({std::move(name), to_text(recorded)}, [&](const Side& side) { return to_text(side.result->breakdown.*part); });
  };
  add_part("Compute", measured.compute, &Breakdown::compute);
  add_part("Communication", measured.comm, &Breakdown::comm);
  add_part("Both at once", measured.overlapped, &Breakdown::overlapped);
  return table.text() + paragraph("Copies and memsets count as compute in the replay, and not in what was measured.");
}

}  // namespace

std::string describe_trace(const Scenario& scenario) {
  const Recording& recording = *std::get<ReplaySpec>(scenario.source).recording;
  Ranks ranks;
  std::int64_t events = 0;
  for (const RecordedDevice& device : recording.devices) {
    ranks.push_back(device.rank);
    events += std::ssize(device.events);
  }
  return fmt::format("{} kernels and copies of {}{}{}", with_commas(events), describe_ranks(ranks),
                     recording.world > 0 ? fmt::format(" in a job of {}", with_commas(recording.world)) : "",
                     recording.device_name.empty() ? "" : ", on " + recording.device_name);
}

std::string describe_what_ifs(const Scenario& scenario, const ReplayFacts& facts) {
  const auto& spec = std::get<ReplaySpec>(scenario.source);
  Words parts{"recorded durations"};
  for (const auto& [kind, timing] : scenario.timing.operators) {
    if (timing.time || timing.work) parts.push_back(kind + " replaced");
    if (timing.scale != 1) parts.push_back(fmt::format("{} x{:g}", kind, timing.scale));
  }
  if (!spec.host_gaps) parts.emplace_back("no host gaps");
  if (spec.prices_collectives)
    parts.push_back(fmt::format("{} priced for {}{}", counted(facts.priced, "comm kernel"),
                                spec.world ? with_commas(*spec.world) + " x " : "", scenario.cluster.device.name));
  return join(parts);
}

std::string replay_sections(const Sides& sides) {
  const std::optional<ReplayFacts>& facts = sides.front().result->replay;
  if (!facts) return "";
  Table table("lrr");
  table.add({"", "Recorded", "Inferred"});
  for (const auto& [key, title, counts] : dependency_kinds)
    table.add({std::string(title), with_commas(((*facts).*counts).recorded), with_commas(((*facts).*counts).inferred)});
  return section("The trace and its replay", against_the_trace(sides)) + section("Dependencies", table.text());
}

std::string replay_path_section(const Side& side) {
  const Result& result = *side.result;
  std::map<Role, Time> times;
  Time pauses = result.makespan();
  for (const PathStep& step : result.critical_path) {
    times[result.outcome.job.graph->op(step.task).about().role] += step.span.end - step.span.start;
    pauses -= step.span.end - step.span.start;
  }
  Table table("lr");
  const auto add = [&](std::string name, Time time) {
    table.add({std::move(name), with_share(to_text(time), share(time, result.makespan()))});
  };
  add("The host, between launches", times[Role::host]);
  add("Compute and copies", times[Role::compute]);
  add("Communication", times[Role::comm]);
  add("Pauses before kernels", pauses);
  return section(side.label.empty() ? "Critical path" : fmt::format("Critical path: {}", side.label), table.text());
}

void write_replay(JsonWriter& json, const ReplayFacts& facts) {
  json.key("measured").object(JsonWriter::lines, [&] {
    json.key("makespan_s").value(facts.measured.makespan);
    json.key("compute_s").value(facts.measured.compute);
    json.key("comm_s").value(facts.measured.comm);
    json.key("overlapped_s").value(facts.measured.overlapped);
  });
  json.key("replay").object(JsonWriter::lines, [&] {
    for (const DependencyKind& kind : dependency_kinds) {
      json.key(kind.key).object(JsonWriter::one_line, [&] {
        json.key("recorded").value((facts.*kind.counts).recorded);
        json.key("inferred").value((facts.*kind.counts).inferred);
      });
    }
    json.key("comm_kernels").value(facts.comm_kernels);
    json.key("matched").value(facts.met);
    json.key("priced").value(facts.priced);
    json.key("unexplained_s").value(facts.unexplained);
  });
}

}  // namespace streamsim
