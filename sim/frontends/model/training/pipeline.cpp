#include "frontends/model/training/pipeline.h"

#include <algorithm>
#include <deque>
#include <stdexcept>

namespace streamsim {

// In DualPipe, the second half of the micro-batches enters at the last stage.
int PipelinePlan::stage_of(int chunk, int micro_batch) const {
  const bool is_mirrored = parallel_.pipeline == Pipeline::dualpipe && micro_batch >= micro_batches_ / 2;
  return is_mirrored ? parallel_.pp - 1 - chunk : chunk % parallel_.pp;
}

std::vector<Action> PipelinePlan::actions_of(int stage) const {
  return parallel_.pipeline == Pipeline::dualpipe ? both_directions(stage) : one_direction(stage);
}

// Some forwards to fill the pipeline, then one forward and one backward in turn. With several chunks, `pp`
// micro-batches go through each before the next. Zero-bubble (ZB-H1) holds a stage's weight gradients back by as many
// micro-batches as there are stages before it, and spends them while the pipeline drains.
std::vector<Action> PipelinePlan::one_direction(int stage) const {
  const int stages = parallel_.pp;
  const int chunks_here = parallel_.vpp;
  const int total = micro_batches_ * chunks_here;
  const auto nth = [&](Action::Kind kind, int n) {
    const int round = n / stages % chunks_here;
    const int local = kind == Action::forward ? round : chunks_here - 1 - round;
    return Action{kind, local * stages + stage, n / (stages * chunks_here) * stages + n % stages};
  };
  const int after = stages - 1 - stage;
  // A pair starts only when both its passes can, so the forward passes keep further ahead, and hold more memory.
  const int ahead = (chunks_here > 1 || pairs_ ? 2 * after : after) + (chunks_here - 1) * stages + (pairs_ ? 1 : 0);
  const int warm_up = parallel_.pipeline == Pipeline::gpipe ? total : ahead;

  std::vector<Action> actions;
  for (int n = 0; n < total + std::min(warm_up, total) + stage; ++n) {
    const int returning = n - std::min(warm_up, total);
    if (n < total) actions.push_back(nth(Action::forward, n));
    if (n < total && returning >= 0) actions.back().is_paired = pairs_;
    if (returning >= 0 && returning < total) actions.push_back(nth(Action::backward, returning));
    if (returning >= stage && splits_backward()) actions.push_back(nth(Action::weights, returning - stage));
  }
  return actions;
}

// DualPipe. `near` is the direction whose entry is closer to this stage.
std::vector<Action> PipelinePlan::both_directions(int stage) const {
  const int stages = parallel_.pp;
  const int from_end = std::min(stage, stages - 1 - stage);
  const int to_middle = stages / 2 - from_end - 1;
  struct Direction {
    int chunk;
    int forwards;
    int backwards;
  };
  const int near_first = stage == from_end ? 0 : micro_batches_ / 2;
  const int far_first = micro_batches_ / 2 - near_first;
  Direction near{from_end, near_first, near_first};
  Direction far{stages - 1 - from_end, far_first, far_first};

  std::vector<Action> actions;
  std::deque<Action> held;
  const auto forward = [&](Direction& way) { actions.push_back({Action::forward, way.chunk, way.forwards++}); };
  const auto backward = [&](Direction& way, bool holds_weights = false) {
    actions.push_back({Action::backward, way.chunk, way.backwards});
    const Action weights{Action::weights, way.chunk, way.backwards++};
    holds_weights ? held.push_back(weights) : actions.push_back(weights);
  };
  const auto weights = [&] {
    actions.push_back(held.front());
    held.pop_front();
  };
  const auto pair = [&](Direction& going, Direction& returning) {
    forward(going);
    actions.back().is_paired = pairs_;
    backward(returning);
  };
  const auto repeat = [](int count, const auto& body) {
    for (int i = 0; i < count; ++i) body();
  };
  repeat(2 * to_middle, [&] { forward(near); });
  repeat(from_end + 1, [&] { forward(near), forward(far); });
  repeat(to_middle, [&] { backward(far, true), weights(), forward(far); });
  repeat(micro_batches_ / 2 - stages + from_end + 1, [&] { pair(near, far), pair(far, near); });
  repeat(to_middle, [&] { backward(far), pair(far, near); });
  for (int i = 0; i < 2 * (from_end + 1); ++i) backward(i % 2 == 0 ? far : near, i > from_end);
  repeat(to_middle, [&] { weights(), backward(near, true); });
  repeat(from_end + 1, weights);
  return actions;
}

std::vector<Action> PipelinePlan::all_actions() const {
  std::vector<std::deque<Action>> queues;
  for (int stage = 0; stage < parallel_.pp; ++stage) {
    const std::vector<Action> actions = actions_of(stage);
    queues.emplace_back(actions.begin(), actions.end());
  }
  std::vector<int> hops(micro_batches_);  // forwards and backwards done
  std::vector<Action> merged;
  const auto is_ready = [&](const Action& action) {
    return hops[action.micro_batch] >=
           (action.kind == Action::forward ? action.chunk : 2 * chunks() - 1 - action.chunk);
  };
  for (std::size_t before = 1; before != merged.size();) {
    before = merged.size();
    for (std::deque<Action>& queue : queues) {
      if (queue.empty() || !is_ready(queue[0]) || (queue[0].is_paired && !is_ready(queue[1]))) continue;
      for (bool has_more = true; has_more; queue.pop_front()) {
        const Action& next = merged.emplace_back(queue.front());
        if (next.kind != Action::weights) ++hops[next.micro_batch];
        has_more = next.is_paired;
      }
    }
  }
  if (!std::ranges::all_of(queues, &std::deque<Action>::empty))
    throw std::logic_error("the pipeline's stages wait for each other");
  return merged;
}

}  // namespace streamsim
