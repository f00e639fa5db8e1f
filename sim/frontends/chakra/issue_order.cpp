#include "frontends/chakra/issue_order.h"

#include <algorithm>
#include <functional>
#include <queue>

namespace streamsim {
namespace {

template <class Key>
using LowestFirst =
    std::priority_queue<std::pair<Key, Dag::Vertex>, std::vector<std::pair<Key, Dag::Vertex>>, std::greater<>>;

class Issuer {
 public:
  Issuer(const Dag& dag, const std::vector<StreamClaim>& claims, std::size_t streams)
      : dag_(dag), claims_(claims), is_busy_(streams), waiting_(streams) {}

  std::vector<Dag::Vertex> run() && {
    for (Dag::Vertex vertex = 0; vertex < claims_.size(); ++vertex)
      if (unmet_.emplace_back(dag_.predecessors(vertex).size()) == 0) ready_.emplace(claims_[vertex].id, vertex);
    while (true) {
      while (!ready_.empty()) try_to_start(take(ready_));
      if (running_.empty()) return std::move(order_);
      now_ = running_.top().first;
      while (!running_.empty() && running_.top().first == now_) finish(take(running_));
    }
  }

 private:
  template <class Queue>
  static Dag::Vertex take(Queue& queue) {
    const Dag::Vertex vertex = queue.top().second;
    queue.pop();
    return vertex;
  }

  void try_to_start(Dag::Vertex vertex) {
    const StreamClaim& claim = claims_[vertex];
    const auto busy = std::ranges::find_if(claim.streams, [&](std::uint32_t stream) { return is_busy_[stream]; });
    if (busy != claim.streams.end()) {
      waiting_[*busy].emplace(claim.id, vertex);
      for (const std::uint32_t stream : claim.streams) offer(stream);
      return;
    }
    for (const std::uint32_t stream : claim.streams) is_busy_[stream] = true;
    running_.emplace(now_ + claim.duration, vertex);
    order_.push_back(vertex);
  }

  void finish(Dag::Vertex vertex) {
    for (const std::uint32_t stream : claims_[vertex].streams) {
      is_busy_[stream] = false;
      offer(stream);
    }
    for (const Dag::Vertex next : dag_.successors(vertex))
      if (--unmet_[next] == 0) ready_.emplace(claims_[next].id, next);
  }

  // Only the first in line tries again, as a whole queue at a time would take quadratic time.
  void offer(std::uint32_t stream) {
    if (is_busy_[stream] || waiting_[stream].empty()) return;
    ready_.push(waiting_[stream].top());
    waiting_[stream].pop();
  }

  const Dag& dag_;
  const std::vector<StreamClaim>& claims_;
  std::vector<std::size_t> unmet_;  // dependencies, by vertex
  std::vector<bool> is_busy_;
  std::vector<LowestFirst<std::uint64_t>> waiting_;  // by stream
  LowestFirst<std::uint64_t> ready_;
  LowestFirst<Time> running_;
  Time now_;
  std::vector<Dag::Vertex> order_;
};

}  // namespace

std::vector<Dag::Vertex> issue_order(const Dag& dag, const std::vector<StreamClaim>& claims, std::size_t streams) {
  return Issuer(dag, claims, streams).run();
}

}  // namespace streamsim
