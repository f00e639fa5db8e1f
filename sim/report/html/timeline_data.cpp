#include "report/html/timeline_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "report/json/json_writer.h"
#include "report/shape.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

constexpr std::size_t most_ranks = 256;
constexpr std::size_t longest_name = 240;

// In the order of `categories` in assets/theme.js.
enum class Category : std::uint8_t { product, attention, other, comm, fused, host };

// The host's time in a replay is no kernel, but kernels wait for it.
bool is_drawn(const Operator& op) { return op.about().family != Family::view || op.about().role == Role::host; }

std::vector<Run> drawn_on(const Outcome& outcome, int rank) {
  std::vector<Run> runs = runs_on(outcome.job, outcome.timeline, rank);
  std::erase_if(runs, [&](const Run& run) { return !is_drawn(outcome.job.graph->op(run.task)); });
  return runs;
}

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
    const Outcome& outcome = result.outcome;
    const TaskGraph& graph = *outcome.job.graph;
    std::vector<Run> runs = drawn_on(outcome, rank);
    std::ranges::stable_sort(runs, {}, [](const Run& run) { return std::pair(run.span->start, run.span->end); });
    runs.resize(std::min(runs.size(), most));
    std::unordered_map<const Span*, std::int64_t> index;
    for (const Run& run : runs) index.emplace(run.span, std::ssize(index));
    std::vector<bool> critical(graph.size());
    for (const PathStep& step : result.critical_path)
      if (step.rank == outcome.job.folding->ranks()[rank].rank) critical[step.task] = true;

    const auto column = [&](std::string_view key, auto value_of) {
      std::vector<std::int64_t> values;
      values.reserve(runs.size());
      for (const Run& run : runs) values.push_back(value_of(run));
      json_.key(key).literal(fmt::format("[{}]", fmt::join(values, ",")));
    };
    std::int64_t clock = 0;
    column("prefix", [&](const Run& run) { return texts_(graph.call(run.task).prefix); });
    column("name", [&](const Run& run) { return texts_(clipped(graph.op(run.task).name, longest_name)); });
    column("kernel", [&](const Run& run) { return kernel_of(graph, run); });
    column("stream", [](const Run& run) { return run.span->stream; });
    column("advance",
           [&](const Run& run) { return ticks(run.span->start) - std::exchange(clock, ticks(run.span->start)); });
    column("length", [&](const Run& run) { return ticks(run.span->end) - ticks(run.span->start); });
    column("extra", [&](const Run& run) { return ticks(duration_of(run) - run.cost->duration); });
    column("late", [&](const Run& run) { return ticks(run.span->start - run.span->ready); });
    column("critical", [&](const Run& run) { return critical[run.task] ? 1 : 0; });
    column("cause", [&](const Run& run) -> std::int64_t {
      const auto cause = index.find(drawn_before(*run.span, outcome));
      return cause == index.end() ? 0 : index.at(run.span) - cause->second;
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

  // Views take no time and are not drawn, so a wait for one is shown as a wait for its own cause.
  static const Span* drawn_before(const Span& span, const Outcome& outcome) {
    for (InstanceId cause = span.cause; cause != no_instance; cause = outcome.timeline.spans[cause].cause)
      if (is_drawn(outcome.job.graph->op(outcome.job.folding->task_of(cause)))) return &outcome.timeline.spans[cause];
    return nullptr;
  }

  std::int64_t ticks(Time time) const { return time.count / tick_.count; }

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
      count += drawn_on(side.result->outcome, simulated_as(folding, outcome.job.folding->ranks()[rank].rank)).size();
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
    json.key("sides").array(JsonWriter::one_line, [&] {
      for (const Side& side : sides)
        json.object(JsonWriter::one_line, [&] {
          json.key("label").value(side.label);
          json.key("makespan").value(side.result->makespan());
          json.key("streams").value(side.result->outcome.program.streams);
        });
    });
    json.key("ranks").array(JsonWriter::one_line, [&] {
      for (const int rank : ranks)
        json.object(JsonWriter::one_line, [&] {
          json.key("name").value(describe(simulated[rank]));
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
        return drawn_on(outcome, simulated_as(*outcome.job.folding, last.last_rank())).size() > most_in_a_track;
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
