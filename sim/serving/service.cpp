#include "serving/service.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <queue>
#include <stdexcept>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "core/error.h"
#include "serving/requests.h"

namespace streamsim {
namespace {

// Pools of one kind of device use the innermost tier that holds them both.
Tier link_of(const PoolSpec& pool, const ServingSpec& spec) {
  const Device& device = pool.cluster.device;
  const bool alike = spec.pools.front().cluster.device.name == spec.pools.back().cluster.device.name;
  for (const Tier& tier : device.tiers)
    if (tier.devices == 0 || (alike && tier.devices >= spec.devices())) return tier;
  throw ScenarioError(
      "workload.pools",
      fmt::format("no tier of the interconnect of {} joins the two pools; give cluster.network", device.name));
}

class Service {
 public:
  Service(const ModelStep& step, std::span<ReplicaPool> pools, FrontEnd front_end)
      : spec_(*step.serving),
        pools_(pools),
        requests_(make_requests(spec_.requests,
                                std::min(spec_.pools.front().max_batch_tokens, spec_.pools.back().max_batch_tokens))),
        records_(requests_.size()),
        longest_(std::min(step.model.max_positions.value_or(limits::size), pools.back().longest_sequence())),
        front_end_(front_end),
        front_ends_free_(pools.front().ranks()) {
    if (pools.size() > 1) links_ = {link_of(spec_.pools.front(), spec_), link_of(spec_.pools.back(), spec_)};
  }

  std::vector<RequestRecord> run() && {
    for (std::int64_t clients = spec_.requests.concurrency.value_or(1); clients > 0 && sent_ < requests_.size();
         --clients)
      send_next({});
    while (!events_.empty()) {
      const Event event = events_.top();
      events_.pop();
      switch (event.kind) {
        case Event::step_end: end_step(event); break;
        case Event::transfer_end: end_transfer(event); break;
        case Event::arrival: arrive(event); break;
        case Event::step_start: start_steps(event); break;
      }
    }
    if (unanswered_ > 0) throw std::logic_error("serving ended with requests unanswered");
    return std::move(records_);
  }

 private:
  // At one time, all that can join a step does so before it starts.
  struct Event {
    enum Kind : std::uint8_t { step_end, transfer_end, arrival, step_start };
    Time time;
    Kind kind = arrival;
    std::size_t subject = 0;  // a request or a batch
    std::size_t pool = 0;
    int replica = 0;

    bool operator>(const Event& other) const {
      return std::tie(time, kind, pool, replica, subject) >
             std::tie(other.time, other.kind, other.pool, other.replica, other.subject);
    }
  };

  // A cache on its way between the pools, which takes memory at both ends: in the prefill pool, and in the decode pool.
  struct Transfer {
    std::array<Sequence, 2> sequences;
    std::array<ReplicaPool::RankId, 2> ranks{};
  };

  std::size_t index_of(const Sequence& sequence) const { return sequence.record - records_.data(); }

  // Sends the next request that can be served, and rejects those before it.
  void send_next(Time now) {
    while (sent_ < requests_.size()) {
      const std::size_t index = sent_++;
      const ServedRequest& request = requests_[index];
      RequestRecord& record = records_[index];
      record = {.arrival = spec_.requests.concurrency ? now : request.arrival,
                .input_tokens = request.input_tokens,
                .output_tokens = request.output_tokens,
                .rejected = request.input_tokens + request.output_tokens > longest_ ||
                            request.input_tokens >= pools_.front().longest_sequence()};
      if (record.rejected) continue;
      ++unanswered_;
      Time& free = front_ends_free_[accepted_++ % front_ends_free_.size()];
      record.waited = std::max(free, record.arrival) - record.arrival;
      free = record.arrival + record.waited + front_end_.each;
      events_.push({record.arrival + record.waited + front_end_.latency, Event::arrival, index});
      return;
    }
  }

  // A trace names whole blocks. A shared prefix ends within its last, for a prompt that has all of it.
  Prefix prefix_of(const ServedRequest& request) const {
    const RequestsSpec& requests = spec_.requests;
    if (!spec_.prefix_cache || pools_.front().cache().curve.above == Bytes{}) return {};
    const std::int64_t size = requests.block_tokens;
    std::int64_t tokens = std::min(std::ssize(request.prefix_blocks), request.input_tokens / size) * size;
    if (!requests.trace && request.input_tokens >= requests.shared_prefix) tokens = requests.shared_prefix;
    return {std::span(request.prefix_blocks).first(ceil_div(tokens, size)), size, tokens};
  }

  // Its scheduler has something new to look at.
  void wake(std::size_t pool, ReplicaPool::RankId rank, Time now) {
    const int index = pools_[pool].replica_of(rank);
    Replica& replica = pools_[pool].replica(index);
    if (const auto cut = replica.interrupt(now)) events_.push({cut->end, Event::step_end, cut->batch, pool, index});
    if (!replica.is_full()) events_.push({now, Event::step_start, 0, pool, index});
  }

  void arrive(const Event& event) {
    ReplicaPool& pool = pools_.front();
    const Sequence sequence{.record = &records_[event.subject], .prefix = prefix_of(requests_[event.subject])};
    const ReplicaPool::RankId rank = pool.route(sequence.prefix);
    sequence.record->replica = pool.replica_of(rank);
    if (pools_.size() > 1 && sequence.record->output_tokens > 1) transfers_[event.subject].ranks.front() = rank;
    pool.rank(rank).enqueue(sequence, event.time);
    wake(0, rank, event.time);
    if (!spec_.requests.concurrency) send_next(event.time);
  }

  void start_steps(const Event& event) {
    Replica& replica = pools_[event.pool].replica(event.replica);
    if (replica.is_full()) return;
    sequences_.clear();
    if (event.pool > 0)
      for (Scheduler& rank : replica.ranks()) rank.accept_transfers(event.time, sequences_);
    for (const Sequence& sequence : sequences_) start_transfer(sequence, event.time);
    while (const auto started = replica.start(event.time))
      events_.push({started->end, Event::step_end, started->batch, event.pool, event.replica});
  }

  void end_step(const Event& event) {
    Replica& replica = pools_[event.pool].replica(event.replica);
    if (!replica.ends_at(event.subject, event.time)) return;  // it was cut short
    sequences_.clear();
    replica.end(event.subject, sequences_);
    events_.push({event.time, Event::step_start, 0, event.pool, event.replica});
    for (const Sequence& sequence : sequences_) {
      if (sequence.remaining() > 0) {
        hand_over(sequence, event.time);
        continue;
      }
      sequence.record->last_token = event.time;
      --unanswered_;
      if (spec_.requests.concurrency) send_next(event.time);
    }
  }

  void hand_over(const Sequence& sequence, Time now) {
    Transfer& transfer = transfers_[index_of(sequence)];
    transfer.sequences.front() = sequence;
    const ReplicaPool::RankId rank = transfer.ranks.back() = pools_.back().route({});
    sequence.record->replica = pools_.back().replica_of(rank);
    pools_.back().rank(rank).expect({.record = sequence.record, .made = 1, .latest_token = now}, now);
    wake(1, rank, now);
  }

  // Every device of the two ranks moves its own share at once, and each rank's link carries one cache at a time.
  void start_transfer(const Sequence& sequence, Time now) {
    Transfer& transfer = transfers_[index_of(sequence)];
    transfer.sequences.back() = sequence;
    Time end = now;
    Time longest;
    for (std::size_t side = 0; side < links_.size(); ++side) {
      const Bytes bytes = pools_[side].cache().curve(sequence.record->input_tokens);
      const Time time = from_seconds(bytes.real() / links_[side].rate().per_second);
      Time& free = links_free_[{side, transfer.ranks.at(side)}];
      free = std::max(free, now) + time;
      end = std::max(end, free);
      longest = std::max(longest, time);
    }
    sequence.record->waited += end - now - longest;
    events_.push(
        {end + std::max(links_.front().latency, links_.back().latency), Event::transfer_end, index_of(sequence)});
  }

  void end_transfer(const Event& event) {
    Transfer transfer = transfers_.extract(event.subject).mapped();
    pools_.front().rank(transfer.ranks.front()).release(transfer.sequences.front());
    pools_.back().rank(transfer.ranks.back()).deliver(transfer.sequences.back(), event.time);
    for (std::size_t side = 0; side < pools_.size(); ++side) wake(side, transfer.ranks.at(side), event.time);
  }

  const ServingSpec& spec_;
  std::span<ReplicaPool> pools_;
  std::vector<ServedRequest> requests_;
  std::vector<RequestRecord> records_;
  std::int64_t longest_;
  FrontEnd front_end_;
  std::vector<Time> front_ends_free_;  // they take requests in turn, so those reach the router in order
  std::vector<Tier> links_;
  std::map<std::pair<std::size_t, ReplicaPool::RankId>, Time> links_free_;
  std::unordered_map<std::size_t, Transfer> transfers_;  // by request
  std::size_t sent_ = 0;
  std::size_t accepted_ = 0;
  std::int64_t unanswered_ = 0;
  std::vector<Sequence> sequences_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
};

}  // namespace

std::vector<RequestRecord> run_service(const ModelStep& step, std::span<ReplicaPool> pools, FrontEnd front_end) {
  return Service(step, pools, front_end).run();
}

}  // namespace streamsim
