#include "report/html/timeline_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "report/html/track.h"
#include "report/json/json_writer.h"
#include "report/shape.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

constexpr std::size_t most_ranks = 256;
constexpr std::size_t longest_name = 240;

// In the order of `categories` in assets/theme.js.
enum class Category : std::uint8_t { product, attention, other, comm, fused, host };

Category category_of(const Operator& op) {
  if (op.about().role == Role::host || op.tags.has(Tag::launch)) return Category::host;
  if (op.about().role == Role::comm) return Category::comm;
  switch (op.about().family) {
    case Family::matmul:
    case Family::experts: return Category::product;
    case Family::attention:
    case Family::latent_attention: return Category::attention;
    case Family::fused: return Category::fused;
    default: return Category::other;
  }
}

std::string work_of(const Work& work) {
  Words parts;
  if (work.total_mma_ops() > 0) parts.push_back(fmt::format("{:.4g} GFLOP matrix", work.total_mma_ops() / 1e9));
  if (work.total_vector_ops() > 0) parts.push_back(fmt::format("{:.4g} GFLOP vector", work.total_vector_ops() / 1e9));
  if (work.traffic() > Bytes{}) parts.push_back(to_text(work.traffic()) + " moved");
  return join(parts);
}

// Gives equal values one number, in the order of first use.
template <class Value>
struct Numbering {
  std::map<Value, std::int64_t> numbers;
  std::vector<Value> values;

  std::int64_t operator()(const Value& value) {
    const auto [entry, is_new] = numbers.try_emplace(value, std::ssize(values));
    if (is_new) values.push_back(value);
    return entry->second;
  }
};

class TrackWriter {
 public:
  TrackWriter(JsonWriter& json, Time tick) : json_(json), tick_(tick) {}

  // A column for each property: a record for each operator would be several times the size.
  void write_track(const Result& result, int rank, std::size_t most) {
    const TaskGraph& graph = *result.outcome.job.graph;
    const Track track = track_of(result, rank, most);
    const auto column = [&](std::string_view key, auto value_of) {
      std::vector<std::int64_t> values;
      values.reserve(track.slices.size());
      for (const Slice& slice : track.slices) values.push_back(value_of(slice));
      write_numbers(json_.key(key), values);
    };
    std::int64_t clock = 0;
    column("prefix", [&](const Slice& slice) { return texts_(prefix_of(graph, slice)); });
    column("name", [&](const Slice& slice) { return texts_(own_name_of(graph, slice)); });
    column("kernel",
           [&](const Slice& slice) { return slice.step ? kernel_of(*slice.step) : kernel_of(graph, slice.run); });
    column("stream", [](const Slice& slice) { return slice.row; });
    column("advance",
           [&](const Slice& slice) { return ticks(slice.start) - std::exchange(clock, ticks(slice.start)); });
    column("length", [&](const Slice& slice) { return ticks(slice.end) - ticks(slice.start); });
    column("extra", [&](const Slice& slice) {
      return slice.step ? 0 : ticks(duration_of(slice.run) - slice.run.cost->duration);
    });
    column("late", [&](const Slice& slice) { return slice.step ? 0 : ticks(slice.start - slice.run.span->ready); });
    column("critical", [](const Slice& slice) { return slice.is_critical ? 1 : 0; });
    column("cause", [&](const Slice& slice) { return slice.cause ? &slice - &track.slices[*slice.cause] : 0; });
    write_host_waits(track.host_waits);
    json_.key("layers").array(JsonWriter::one_line, [&] {
      for (const auto& [layer, micro_batch, is_backward, time] : track.layers)
        write_numbers(json_, {layer, micro_batch, is_backward ? 1 : 0, ticks(time.start), ticks(time.end)});
    });
  }

  void write_tables() {
    json_.key("texts").value(texts_.values);
    json_.key("kernels").array(JsonWriter::one_line, [&] {
      for (const Kernel& kernel : kernels_.values) json_.literal(fmt::format("[{}]", fmt::join(kernel, ",")));
    });
  }

 private:
  using Kernel = std::array<std::int64_t, 6>;

  static void write_numbers(JsonWriter& json, const std::vector<std::int64_t>& numbers) {
    json.literal(fmt::format("[{}]", fmt::join(numbers, ",")));
  }

  static std::string prefix_of(const TaskGraph& graph, const Slice& slice) {
    if (!slice.step) return graph.call(slice.run.task).prefix;
    return slice.step->kind == Step::run ? "launch " + graph.call(slice.step->target).prefix : "";
  }

  static std::string own_name_of(const TaskGraph& graph, const Slice& slice) {
    if (slice.step && slice.step->kind != Step::run) return std::string(verb_of(slice.step->kind));
    return clipped(graph.op(slice.step ? slice.step->target : slice.run.task).name, longest_name);
  }

  void write_host_waits(const std::vector<Stretch>& waits) {
    std::vector<std::int64_t> numbers;
    std::int64_t clock = 0;
    for (const auto& [start, end] : waits)
      numbers.insert(numbers.end(), {ticks(start) - std::exchange(clock, ticks(start)), ticks(end) - ticks(start)});
    write_numbers(json_.key("hostWaits"), numbers);
  }

  std::int64_t ticks(Time time) const { return time.count / tick_.count; }

  std::int64_t kernel_of(const Step& step) {
    const std::int64_t none = texts_("");
    return kernels_({static_cast<std::int64_t>(Category::host), texts_(step.kind == Step::run ? "launch" : "event"),
                     none, none, none, none});
  }

  std::int64_t kernel_of(const TaskGraph& graph, const Run& run) {
    const Operator& op = graph.op(run.task);
    const Cost& cost = *run.cost;
    const auto [entry, is_new] = kernel_of_cost_.try_emplace(&cost);
    if (is_new)
      entry->second = kernels_({static_cast<std::int64_t>(category_of(op)), texts_(std::string(op.kind_name())),
                                texts_(shape_of(graph, run.task)), texts_(work_of(cost.work)),
                                texts_(std::string(name_of(cost.bound))), texts_(cost.estimator)});
    return entry->second;
  }

  JsonWriter& json_;
  Time tick_;
  Numbering<std::string> texts_;
  Numbering<Kernel> kernels_;
  std::unordered_map<const Cost*, std::int64_t> kernel_of_cost_;
};

// A power of ten that gives the longest side at most ten digits.
Time tick_for(const Sides& sides) {
  Time tick{1};
  for (const Side& side : sides)
    while (side.result->makespan().count / tick.count >= 10'000'000'000) tick = tick.times(10);
  return tick;
}

// The simulated ranks of the last side that the page holds.
std::vector<int> ranks_within(const Sides& sides, std::size_t most_operators) {
  const Outcome& outcome = sides.back().result->outcome;
  const auto operators_on = [&](int rank) {
    std::size_t count = 0;
    for (const Side& side : sides) {
      const RankFolding& folding = *side.result->outcome.job.folding;
      count += count_slices(side.result->outcome, simulated_as(folding, outcome.job.folding->ranks()[rank].rank));
    }
    return count;
  };
  std::vector<int> ranks{outcome.timeline.last_rank};
  std::size_t operators = operators_on(ranks.front());
  for (int rank = 0; rank < std::ssize(outcome.job.folding->ranks()) && ranks.size() < most_ranks; ++rank) {
    if (rank == outcome.timeline.last_rank) continue;
    operators += operators_on(rank);
    if (operators > most_operators) break;
    ranks.push_back(rank);
  }
  std::ranges::sort(ranks);
  return ranks;
}

}  // namespace

TimelineData timeline_data(const Sides& sides, std::size_t most_operators) {
  const Outcome& last = sides.back().result->outcome;
  const std::vector<SimulatedRank>& simulated = last.job.folding->ranks();
  const std::vector<int> ranks = ranks_within(sides, most_operators);
  const Time tick = tick_for(sides);
  // Where one rank is too much by itself, the sides share what the page holds.
  const std::size_t most_in_a_track = ranks.size() > 1 ? most_operators : most_operators / sides.size();

  JsonWriter json;
  TrackWriter tracks(json, tick);
  json.object(JsonWriter::one_line, [&] {
    json.key("tick").value(tick);
    json.key("first").value(std::ranges::find(ranks, last.timeline.last_rank) - ranks.begin());
    json.key("repeat").value(sides.back().result->summary->outline().repeat);
    json.key("sides").array(JsonWriter::one_line, [&] {
      for (const Side& side : sides)
        json.object(JsonWriter::one_line, [&] {
          json.key("label").value(side.label);
          json.key("makespan").value(side.result->makespan());
          json.key("streams").value(row_names(side.result->outcome));
        });
    });
    json.key("ranks").array(JsonWriter::one_line, [&] {
      for (const int rank : ranks)
        json.object(JsonWriter::one_line, [&] {
          json.key("name").value(
              describe(simulated[rank], sides.back().result->summary->name_of_rank(simulated[rank].rank)));
          json.key("tracks").array(JsonWriter::one_line, [&] {
            for (const Side& side : sides)
              json.object(JsonWriter::one_line, [&] {
                tracks.write_track(*side.result, simulated_as(*side.result->outcome.job.folding, simulated[rank].rank),
                                   most_in_a_track);
              });
          });
        });
    });
    tracks.write_tables();
  });

  Words left_out;
  if (ranks.size() < simulated.size())
    left_out.push_back(
        fmt::format("It holds {} of the {} that differ.", ranks.size(), counted(std::ssize(simulated), "rank")));
  if (std::ranges::any_of(sides, [&](const Side& side) {
        const Outcome& outcome = side.result->outcome;
        return count_slices(outcome, simulated_as(*outcome.job.folding, last.last_rank())) > most_in_a_track;
      }))
    left_out.push_back(
        fmt::format("Each timeline stops after {}.", counted(static_cast<std::int64_t>(most_in_a_track), "operator")));
  return {std::move(json).finish(),
          left_out.empty()
              ? ""
              : fmt::format(
                    "This run is too large for one page. {} The figures count everything, and --trace writes it all.",
                    join(left_out, " "))};
}

}  // namespace streamsim
