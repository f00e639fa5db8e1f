#include "schedule/search/annealer.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "cost/timing_model.h"

namespace streamsim {
namespace {

constexpr int outside = -1;

// The moves from one order to its neighbours. Every move keeps the order topological.
class Neighbourhood {
 public:
  Neighbourhood(const Problem& problem, std::mt19937_64& random)
      : graph_(problem.graph()),
        random_(random),
        position_(problem.size(), outside),
        stream_of_(problem.size()),
        task_mark_(problem.size()),
        stream_mark_(problem.streams.size()) {}

  void centre_on(const std::vector<TaskId>& order, const ListScheduler& plan) {
    const std::vector<Slot>& slots = plan.slots();
    order_ = order;
    // In the order of their starts, neighbours in the list are rivals for a stream.
    for (auto next = order_.begin(); next != order_.end(); ++next)
      for (auto at = next; at != order_.begin() && slots[*at].start < slots[*(at - 1)].start && next - at < most_shifts;
           --at)
        std::iter_swap(at, at - 1);
    TaskId last = order_.front();
    for (int at = 0; const TaskId task : order_) {
      position_[task] = at++;
      stream_of_[task] = slots[task].stream;
      if (slots[task].end >= slots[last].end) last = task;
    }
    path_.clear();
    stream_waits_.clear();
    for (TaskId task = last; task != no_task && position_[task] != outside; task = slots[task].cause) {
      if (!path_.empty() && std::ranges::count(graph_.predecessors(path_.back()), task) == 0)
        stream_waits_.push_back(path_.size() - 1);
      path_.push_back(task);
    }
  }

  // False where the move that was drawn turns out to be impossible.
  bool propose(std::vector<TaskId>& order) {
    order = order_;
    return stream_waits_.empty() || draw(8) == 0 ? shift_any(order) : undo_stream_wait(order);
  }

 private:
  static constexpr int most_shifts = 64;

  std::size_t draw(std::size_t choices) { return (random_() >> 32U) * choices >> 32U; }

  bool shift_any(std::vector<TaskId>& order) {
    const int from = static_cast<int>(draw(order.size()));
    const int to = from + static_cast<int>(draw(25)) - 12;
    return to != from && to >= 0 && to < std::ssize(order) && carry(order, from, to, false);
  }

  // Moves one end of a run of stream waits past the other. The path is held last task first.
  bool undo_stream_wait(std::vector<TaskId>& order) {
    std::size_t later = draw(stream_waits_.size());
    std::size_t earlier = later;
    const bool move_up = draw(2) == 0;
    const auto adjoin = [&](std::size_t wait) {
      return wait + 1 < stream_waits_.size() && stream_waits_[wait + 1] == stream_waits_[wait] + 1;
    };
    if (draw(3) > 0) {
      while (move_up && adjoin(earlier)) ++earlier;
      while (!move_up && later > 0 && adjoin(later - 1)) --later;
    }
    const int waiter = position_[path_[stream_waits_[later]]];
    const int blocker = position_[path_[stream_waits_[earlier] + 1]];
    const bool keep_streams = draw(2) == 0;
    return move_up ? carry(order, waiter, blocker, keep_streams) : carry(order, blocker, waiter, keep_streams);
  }

  // Moves the task at `from` past the one at `to`, with whatever between them it must stay behind or ahead of. With
  // `keep_streams`, other streams keep their orders too.
  bool carry(std::vector<TaskId>& order, int from, int to, bool keep_streams) {
    const int step = to > from ? 1 : -1;
    ++mark_;
    carried_.clear();
    int kept = from;
    for (int at = from; at != to + step; at += step) {
      const TaskId task = order_[at];
      if (at != from && task_mark_[task] != mark_ && stream_mark_[stream_of_[task]] != mark_) {
        order[kept] = task;
        kept += step;
        continue;
      }
      if (at == to) return false;
      carried_.push_back(task);
      if (keep_streams && at != from) stream_mark_[stream_of_[task]] = mark_;
      for (const TaskId bound : step > 0 ? graph_.successors(task) : graph_.predecessors(task))
        task_mark_[bound] = mark_;
    }
    for (const TaskId task : carried_) order[std::exchange(kept, kept + step)] = task;
    return true;
  }

  const TaskGraph& graph_;
  std::mt19937_64& random_;
  std::vector<TaskId> order_;
  std::vector<int> position_;
  std::vector<StreamId> stream_of_;
  std::vector<TaskId> path_;
  std::vector<std::size_t> stream_waits_;  // where path_[i] waits for path_[i + 1] only to have its stream
  std::vector<TaskId> carried_;
  std::vector<std::uint64_t> task_mark_;
  std::vector<std::uint64_t> stream_mark_;
  std::uint64_t mark_ = 0;
};

}  // namespace

ScoredOrder anneal(const Problem& problem, std::vector<TaskId> order, const Score& score_of,
                   const Annealing& settings) {
  constexpr double last_temperature = 0.05;  // of the first
  std::mt19937_64 random(settings.seed);
  ListScheduler plan(problem);
  Neighbourhood neighbours(problem, random);
  plan.place(order);
  double current = score_of(order, plan);
  ScoredOrder best{order, current};
  neighbours.centre_on(order, plan);

  double temperature = 0;
  for (const TaskId task : order)
    temperature += settings.first_temperature * problem.durations[task].real() / static_cast<double>(order.size());
  const double cooling =
      std::pow(last_temperature, 1.0 / static_cast<double>(std::max<std::int64_t>(1, settings.evaluations)));
  for (std::int64_t i = 0; i < settings.evaluations && best.score > settings.good_enough; ++i, temperature *= cooling) {
    if (problem.job.timing) problem.job.timing->checkpoint();
    if (!neighbours.propose(order)) continue;
    plan.place(order);
    const double score = score_of(order, plan);
    const double chance = static_cast<double>(random() >> 11U) * 0x1p-53;
    if (score > current && chance >= std::exp((current - score) / temperature)) continue;
    current = score;
    if (score < best.score) best = {order, score};
    neighbours.centre_on(order, plan);
  }
  return best;
}

}  // namespace streamsim
