#include "engine/steady_state.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "engine/launches.h"

namespace streamsim {
namespace {

std::int64_t times_of(const Job& job, const Timeline& timeline, TaskId task) {
  return timeline.period.times(timeline.spans[job.folding->instance(task, 0)].start);
}

// Calls visit(step, task) for each step. A record goes with the task before it, and a wait with the one after.
void for_each_step(const RankProgram& part, const auto& visit) {
  auto next = part.steps.begin();
  for (auto run = next; run != part.steps.end(); ++run) {
    if (run->kind != Step::run) continue;
    for (; next != part.steps.end() && (next <= run || next->kind == Step::record); ++next) visit(*next, run->target);
  }
}

class PeriodFinder {
 public:
  PeriodFinder(const Job& job, const Program& program, const Timeline& timeline)
      : job_(job),
        graph_(*job.graph),
        program_(program),
        timeline_(timeline),
        micro_batches_(graph_.workload().micro_batches),
        last_host_wait_(job.folding->ranks().size()) {
    for (int rank = 0; rank < std::ssize(job.folding->ranks()); ++rank) {
      const std::size_t first = streams_.size();
      streams_.resize(first + program.streams.size());
      for (const Step& step : program.parts[job.folding->ranks()[rank].part].steps)
        if (step.kind == Step::run) streams_[first + step.stream].push_back({step.target, &span_of(step.target, rank)});
    }
    for (const LaunchWait& wait : timeline.host_waits)
      last_host_wait_[wait.rank] = std::max(last_host_wait_[wait.rank], wait.end);
  }

  bool repeats_exactly(const Period& period) const { return streams_repeat(period) && hosts_keep_pace(period); }

  // Later stretches come first, as the pipeline has had longer to settle.
  Period find() const {
    constexpr std::size_t most_stretches_weighed = 16;
    constexpr int longest_period = 128;
    int seen = 1;
    std::size_t weighed = 0;
    const std::vector<std::vector<Time>> of_first_rank = landmarks(0);
    for (const std::vector<Time>& marks : of_first_rank) {
      for (auto last = std::ssize(marks) - 1; 2 * last >= std::ssize(marks) && weighed < most_stretches_weighed;
           --last) {
        for (auto first = last - 1; first >= 0 && last - first <= longest_period; --first) {
          Period period{marks[first], marks[last] - marks[first]};
          if (period.length <= Time{} || !streams_repeat(period)) continue;
          ++weighed;
          const std::optional<int> count = micro_batches_in(period);
          if (!count || !hosts_keep_pace(period)) continue;
          if (micro_batches_.left_out % *count == 0) {
            period.more = micro_batches_.left_out / *count;
            return period;
          }
          seen = seen == 1 ? *count : std::min(seen, *count);
        }
      }
    }
    if (seen == 1)
      for (const std::vector<Time>& marks : of_first_rank)
        if (const std::optional<Period> latest = settled_pace(marks)) return *latest;
    throw NoSteadyState(seen);
  }

 private:
  struct Ran {
    TaskId task;
    const Span* span;

    Time start() const { return span->start; }
    Time end() const { return span->end; }
  };
  using Stream = std::vector<Ran>;
  struct Count {
    std::int64_t inside = 0;
    std::int64_t all = 0;
  };

  const Span& span_of(TaskId task, int rank) const {
    return timeline_.spans[job_.folding->instance(task, job_.participant_index(task, rank))];
  }

  // When each micro-batch starts forward through a rank's last layer, and through its first block.
  std::vector<std::vector<Time>> landmarks(int rank) const {
    const int each_way = micro_batches_.built / micro_batches_.directions;
    std::map<std::pair<int, int>, std::map<int, Time>> starts;  // by layer and direction, then by micro-batch
    for (const TaskId task : job_.folding->tasks_of(job_.folding->ranks()[rank].part))
      if (const Call& call = graph_.call(task);
          call.pass == Pass::forward && graph_.op(task).about().role == Role::compute)
        starts[{call.repeat, call.part / each_way}].try_emplace(call.part, span_of(task, rank).start);
    std::vector<std::vector<Time>> marks;
    if (starts.empty()) return marks;
    for (const auto* of_layer : {&starts.rbegin()->second, &starts.begin()->second}) {
      marks.emplace_back();
      for (const auto& [micro_batch, start] : *of_layer) marks.back().push_back(start);
    }
    return marks;
  }

  // Contention can keep a timeline wandering for ever. Where the whole step would take seconds to simulate, the latest
  // stretch stands for the rest, once it is as long as the one before, and no rank or host is falling behind.
  std::optional<Period> settled_pace(const std::vector<Time>& marks) const {
    constexpr double fewest_tasks = 400'000;
    constexpr double fewest_built = 50'000;  // below which a longer try costs little
    constexpr double tolerance = 0.01;
    const auto [built, left_out, round, directions] = micro_batches_;
    const auto tasks = static_cast<double>(graph_.size());
    if (tasks < fewest_built || tasks / built * (built + left_out) < fewest_tasks) return {};
    int count = std::max(round, built / 4 / round * round);
    while (left_out % count != 0) count -= round;
    const int apart = count / directions;
    if (std::ssize(marks) <= 2 * apart) return {};
    const Time start = marks.end()[-1 - apart];
    const Period period{start, marks.back() - start, left_out / count};
    if (std::abs(share(start - marks.end()[-1 - 2 * apart], period.length) - 1) > tolerance) return {};
    const std::optional<std::vector<Count>> counts = counts_in(period);
    if (!counts) return {};
    Count sum;
    for (const Count& each : *counts) sum = {sum.inside + each.inside, sum.all + each.all};
    if (std::abs(static_cast<double>(sum.inside * built) / static_cast<double>(sum.all * count) - 1) > tolerance)
      return {};
    const Time longest = period.length.scaled(1 + tolerance);
    for (int rank = 0; rank < std::ssize(last_host_wait_); ++rank) {
      const std::vector<std::vector<Time>> own = landmarks(rank);
      if (own.empty() || host_time_in(period, rank) > longest) return {};
      const auto next = std::ranges::upper_bound(own.front(), marks.back());
      if (next - own.front().begin() <= apart || next[-1] - next[-1 - apart] > longest) return {};
    }
    return period;
  }

  static Stream::const_iterator first_from(const Stream& stream, Time time) {
    return std::ranges::lower_bound(stream, time, {}, &Ran::start);
  }

  bool is_shifted(const Ran& early, const Ran& late, Time by) const {
    return late.span->ready == early.span->ready + by && late.start() == early.start() + by &&
           late.end() == early.end() + by && graph_[late.task].op == graph_[early.task].op &&
           graph_.call(late.task).repeat == graph_.call(early.task).repeat;
  }

  // A stream's state is what it runs, what it waits to run, and what ended too lately for the others to have seen.
  bool streams_repeat(const Period& period) const {
    return std::ranges::all_of(streams_, [&](const Stream& stream) {
      const auto next = first_from(stream, period.start);
      const auto later = first_from(stream, period.start + period.length);
      const auto recent = std::ranges::lower_bound(stream, period.start - job_.rules.sync_overhead, {}, &Ran::end);
      if (next == later) return recent == next;
      if (later == stream.end()) return false;
      for (auto ran = recent == stream.begin() ? recent : recent - 1; ran <= next; ++ran)
        if (!is_shifted(*ran, *(ran + (later - next)), period.length)) return false;
      return true;
    });
  }

  // Of each operator of the passes. Empty where the stretch reaches the last backward pass, which reduces the
  // gradients.
  std::optional<std::vector<Count>> counts_in(const Period& period) const {
    std::vector<Count> counts(graph_.operators().size());
    for (const Stream& stream : streams_) {
      for (const Ran& ran : stream) {
        const Call& call = graph_.call(ran.task);
        if (call.pass == Pass::update) continue;
        if (call.pass == Pass::backward && call.part == micro_batches_.built - 1 &&
            ran.start() < period.start + period.length)
          return {};
        Count& count = counts[graph_[ran.task].op];
        ++count.all;
        count.inside += period.holds(ran.start()) ? 1 : 0;
      }
    }
    std::erase_if(counts, [](const Count& count) { return count.all == 0; });
    return counts;
  }

  // Empty unless the stretch has the same share of every operator. One of forward passes alone does not.
  std::optional<int> micro_batches_in(const Period& period) const {
    const std::optional<std::vector<Count>> counts = counts_in(period);
    if (!counts) return {};
    const std::int64_t held = counts->front().inside * micro_batches_.built / counts->front().all;
    const auto has_its_share = [&](const Count& count) {
      return count.inside * micro_batches_.built == held * count.all;
    };
    if (held == 0 || held % micro_batches_.round != 0 || !std::ranges::all_of(*counts, has_its_share)) return {};
    return static_cast<int>(held);
  }

  Time host_time_in(const Period& period, int rank) const {
    Time sum;
    if (!job_.rules.has_host) return sum;
    for_each_step(program_.parts[job_.folding->ranks()[rank].part], [&](const Step& step, TaskId task) {
      if (period.holds(span_of(task, rank).start)) sum += host_cost(job_, step);
    });
    return sum;
  }

  // A host never waits, so it has a period of its own. It must set the pace, or else be ahead for good.
  bool hosts_keep_pace(const Period& period) const {
    for (int rank = 0; job_.rules.has_host && rank < std::ssize(last_host_wait_); ++rank) {
      const Time own = host_time_in(period, rank);
      if (own > period.length || (own < period.length && last_host_wait_[rank] >= period.start)) return false;
    }
    return true;
  }

  const Job& job_;
  const TaskGraph& graph_;
  const Program& program_;
  const Timeline& timeline_;
  MicroBatches micro_batches_;
  std::vector<Stream> streams_;       // of all simulated ranks
  std::vector<Time> last_host_wait_;  // by simulated rank
};

}  // namespace

void extend_steady_state(const Job& job, const Program& program, Timeline& timeline) {
  if (job.graph->workload().micro_batches.left_out == 0) return;
  timeline.period = PeriodFinder(job, program, timeline).find();
  timeline.makespan = timeline.period.in_whole(timeline.makespan);
}

bool is_exact(const Job& job, const Program& program, const Timeline& timeline) {
  return timeline.period.more == 0 || PeriodFinder(job, program, timeline).repeats_exactly(timeline.period);
}

std::vector<std::int64_t> times_run(const Job& job, const Timeline& timeline) {
  std::vector<std::int64_t> times(timeline.period.more == 0 ? 0 : job.graph->size());
  for (TaskId task = 0; task < times.size(); ++task) times[task] = times_of(job, timeline, task);
  return times;
}

SyncCounts count_syncs(const RankProgram& part, const Job& job, const Timeline& timeline) {
  SyncCounts counts = count_syncs(part);
  if (timeline.period.more == 0) return counts;
  for_each_step(part, [&](const Step& step, TaskId task) {
    if (step.kind == Step::record) counts.records += times_of(job, timeline, task) - 1;
    if (step.kind == Step::wait) counts.waits += times_of(job, timeline, task) - 1;
  });
  return counts;
}

}  // namespace streamsim
