#include "frontends/model/training/paired_passes.h"

#include <algorithm>
#include <limits>

namespace streamsim {
namespace {

// The stretch of calls that one pass has yet to run.
struct Remainder {
  std::uint32_t next;
  std::uint32_t end;
};

class Interleaver {
 public:
  explicit Interleaver(Workload& workload) : workload_(workload), place_(workload.calls.size(), unplaced) {
    const auto has = [](const Graph& block, Channel first, Channel last) {
      return std::ranges::any_of(block.operators, [&](const Operator& op) {
        return op.about().role == Role::comm && op.channel >= first && op.channel <= last;
      });
    };
    // Where tokens travel to experts, those are the transfers to hide, and the short ones of attention end no turn.
    const bool dispatches = std::ranges::any_of(
        workload.blocks, [&](const Graph& block) { return has(block, Channel::expert, Channel::expert); });
    for (const Graph& block : workload.blocks)
      exchanges_.push_back(dispatches ? has(block, Channel::expert, Channel::expert)
                                      : has(block, Channel::tensor, Channel::context));
  }

  void run(const std::vector<PassPair>& pairs) && {
    for (const PassPair& pair : pairs) {
      while (order_.size() < pair.first) place(order_.size());
      Remainder one{pair.first, pair.second};
      Remainder other{pair.second, pair.end};
      while (order_.size() < pair.end) {
        take_turn(one);
        take_turn(other);
      }
    }
    while (order_.size() < place_.size()) place(order_.size());

    std::vector<Call> calls;
    calls.reserve(order_.size());
    for (const std::uint32_t index : order_) {
      Call& call = calls.emplace_back(std::move(workload_.calls[index]));
      for (Binding& binding : call.bindings) binding.call = place_[binding.call];
      for (Need& need : call.needs) need.call = place_[need.call];
    }
    workload_.calls = std::move(calls);
  }

 private:
  static constexpr std::uint32_t unplaced = std::numeric_limits<std::uint32_t>::max();

  void place(std::uint32_t index) {
    place_[index] = order_.size();
    order_.push_back(index);
  }

  bool is_ready(const Call& call) const {
    const auto is_placed = [&](const auto& earlier) { return place_[earlier.call] != unplaced; };
    return std::ranges::all_of(call.bindings, is_placed) && std::ranges::all_of(call.needs, is_placed);
  }

  // A forward block ends with its collective and a backward one begins with it, so a turn lasts from one to the next.
  void take_turn(Remainder& pass) {
    for (bool is_first = true; pass.next < pass.end; is_first = false) {
      Call& call = workload_.calls[pass.next];
      const bool exchanges = exchanges_[call.block];
      if (!is_ready(call) || (exchanges && call.pass == Pass::backward && !is_first)) return;
      call.is_paired = true;
      place(pass.next++);
      if (exchanges && call.pass != Pass::backward) return;
    }
  }

  Workload& workload_;
  std::vector<bool> exchanges_;       // by block
  std::vector<std::uint32_t> place_;  // by call
  std::vector<std::uint32_t> order_;
};

}  // namespace

void interleave_passes(Workload& workload, const std::vector<PassPair>& pairs) {
  if (!pairs.empty()) Interleaver(workload).run(pairs);
}

}  // namespace streamsim
