#include "serving/serve.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <queue>
#include <tuple>

#include <cmath>
#include "core/error.h"
#include "core/text.h"
#include "serving/pool.h"
#include "serving/requests.h"
#include "serving/statistics.h"

namespace streamsim {
namespace {

// Pools of one kind of device use the innermost tier that holds them both.
Tier link_of(const PoolSpec& pool, const ServingSpec& spec) {
  const Device& device = pool.cluster.device;
  const bool alike = spec.pools.front().cluster.device.name == spec.pools.back().cluster.device.name;
  for (const Tier& tier : device.tiers)
    if (tier.devices == 0 || (alike && tier.devices >= spec.devices())) return tier;
  throw ScenarioError("workload.pools", fmt::format("no tier of the interconnect of {} joins the two pools; give "
                                                    "cluster.network",
                                                    device.name));
}

std::vector<ReplicaPool> make_pools(const Scenario& scenario, const ServingSpec& spec) {
  std::vector<ReplicaPool> pools;
  for (std::size_t index = 0; index < spec.pools.size(); ++index) {
    try {
      pools.emplace_back(scenario, index);
    } catch (const ScenarioError& error) {
      if (spec.pools.size() == 1 || !error.key().starts_with("parallel")) throw;
      throw ScenarioError(fmt::format("workload.pools.{}.{}", index == 0 ? "prefill" : "decode", error.key()),
                          error.what());
    }
  }
  return pools;
}

class Service {
 public:
  Service(const Scenario& scenario, std::vector<ReplicaPool>& pools)
      : step_(model_step(scenario)),
        spec_(*step_.serving),
        pools_(pools),
        requests_(make_requests(spec_.requests,
                                std::min(spec_.pools.front().max_batch_tokens, spec_.pools.back().max_batch_tokens))),
        records_(requests_.size()),
        waits_(requests_.size()),
        longest_(step_.model.max_positions.value_or(limits::size)) {
    for (const ReplicaPool& pool : pools) longest_ = std::min(longest_, pool.longest_sequence());
    if (pools.size() > 1) links_ = {link_of(spec_.pools.front(), spec_), link_of(spec_.pools.back(), spec_)};
  }

  ServingResult run() && {
    for (std::int64_t clients = spec_.requests.concurrency.value_or(1); clients > 0 && sent_ < requests_.size();
         --clients)
      send_next({});
    while (!events_.empty()) {
      const Event event = events_.top();
      events_.pop();
      if (event.kind == Event::arrival)
        arrive(event);
      else if (event.kind == Event::step_end)
        end_step(event);
      else
        start_steps(event);
    }
    return summarise(std::move(records_), waits_, spec_);
  }

  std::int64_t longest() const { return longest_; }

 private:
  // At one time, all that can join a step does so before it starts.
  struct Event {
    enum Kind : std::uint8_t { step_end, arrival, step_start };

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

  // Sends the next request that can be served, and rejects those before it.
  void send_next(Time now) {
    while (sent_ < requests_.size()) {
      const std::size_t index = sent_++;
      const ServedRequest& request = requests_[index];
      RequestRecord& record = records_[index];
      record = {.arrival = spec_.requests.concurrency ? now : request.arrival,
                .input_tokens = request.input_tokens,
                .output_tokens = request.output_tokens,
                .rejected = request.input_tokens + request.output_tokens > longest_};
      if (record.rejected) continue;
      events_.push({record.arrival + pools_.front().host().per_request, Event::arrival, index});
      return;
    }
  }

  void arrive(const Event& event) {
    ReplicaPool& pool = pools_[event.pool];
    Sequence sequence{.record = &records_[event.subject]};
    if (event.pool > 0) {
      sequence.made = 1;
      sequence.cached = sequence.record->input_tokens;
    } else if (spec_.prefix_cache && pool.cache().curve.slope_above > 0) {
      const CachePool::Blocks blocks = requests_[event.subject].prefix_blocks;
      sequence.prefix = blocks.first(std::min<std::size_t>(blocks.size(), sequence.length() / prefix_block_tokens));
    }
    const int replica = sequence.record->replica = pool.route();
    pool.replica(replica).enqueue(sequence, event.time);
    if (!pool.replica(replica).is_full()) events_.push({event.time, Event::step_start, 0, event.pool, replica});
    if (event.pool == 0 && !spec_.requests.concurrency) send_next(event.time);
  }

  void start_steps(const Event& event) {
    while (const auto started = pools_[event.pool].replica(event.replica).start_step(event.time))
      events_.push({started->end, Event::step_end, started->batch, event.pool, event.replica});
  }

  void end_step(const Event& event) {
    leaving_.clear();
    pools_[event.pool].replica(event.replica).end_step(event.subject, event.time, leaving_);
    events_.push({event.time, Event::step_start, 0, event.pool, event.replica});
    for (const Sequence& sequence : leaving_) {
      const auto index = static_cast<std::size_t>(sequence.record - records_.data());
      waits_[index] += sequence.waited;
      if (sequence.made < sequence.record->output_tokens) {
        transfer(index, event);
      } else {
        sequence.record->last_token = event.time;
        if (spec_.requests.concurrency) send_next(event.time);
      }
    }
  }

  // Every device sends or receives its own share at once. A prefill replica sends one cache at a time.
  void transfer(std::size_t index, const Event& event) {
    Time on_the_wire;
    for (std::size_t side = 0; side < links_.size(); ++side) {
      const Bytes bytes = pools_[side].cache().curve(records_[index].input_tokens);
      on_the_wire = std::max(on_the_wire, from_seconds(bytes.real() / links_[side].bandwidth.per_second));
    }
    Time& free = link_free_[event.replica];
    free = std::max(free, event.time);
    waits_[index] += free - event.time;
    free += on_the_wire;
    events_.push({free + std::max(links_.front().latency, links_.back().latency), Event::arrival, index, 1});
  }

  const ModelStep& step_;
  const ServingSpec& spec_;
  std::vector<ReplicaPool>& pools_;
  std::vector<ServedRequest> requests_;
  std::vector<RequestRecord> records_;
  std::vector<Time> waits_;
  std::int64_t longest_;  // input and output
  std::vector<Tier> links_;
  std::map<int, Time> link_free_;
  std::size_t sent_ = 0;
  std::vector<Sequence> leaving_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
};

std::optional<double> price_per_hour(const ServingSpec& spec) {
  double sum = 0;
  for (const PoolSpec& pool : spec.pools) {
    if (!pool.cluster.device.price_per_hour) return std::nullopt;
    sum += *pool.cluster.device.price_per_hour * pool.devices();
  }
  return sum;
}

// On top of the steps' own errors. A first token also waits in a queue, which depends on how the clients start, and for
// the HTTP server and the tokeniser, which no profile counts. Its range therefore lies mostly above it.
void add_ranges(const std::vector<ReplicaPool>& pools, ServingResult& serving) {
  constexpr double batching_error = 0.15;
  constexpr double queueing_error = 0.58;
  constexpr double usual_shortfall = 2;  // measured first-token times over predicted ones
  const double decode = std::hypot(pools.back().step_error(Phase::decode), batching_error);
  serving.makespan_range = Range::around(seconds(serving.makespan), decode);
  serving.tpot_range = Range::around(seconds(serving.tpot.mean), decode);
  serving.ttft_range = Range::around(usual_shortfall * seconds(serving.ttft.mean),
                                     std::hypot(pools.front().step_error(Phase::prefill), queueing_error));
}

}  // namespace

ServingResult serve(const Scenario& scenario) {
  constexpr double seconds_per_hour = 3600;
  const auto& step = model_step(scenario);
  std::vector<ReplicaPool> pools = make_pools(scenario, *step.serving);
  Service service(scenario, pools);
  const std::int64_t longest = service.longest();

  ServingResult serving = std::move(service).run();
  serving.memory = fullest({pools.front().cache().memory, pools.back().cache().memory});
  add_ranges(pools, serving);
  serving.model = facts_of(step.model, step.precision);
  serving.price_per_hour = price_per_hour(*step.serving);
  if (serving.price_per_hour && serving.completed > 0)
    serving.price_per_million_tokens = *serving.price_per_hour / seconds_per_hour / serving.output_tokens_per_s * 1e6;
  for (const ReplicaPool& pool : pools) {
    serving.pools.push_back(pool.use(serving.makespan));
    for (const std::string& warning : pool.cache().warnings)
      if (std::ranges::count(serving.warnings, warning) == 0) serving.warnings.push_back(warning);
  }
  // A batch can soak up a burst that it could not keep up with, and then no queue shows the overload.
  constexpr int latencies_to_settle = 3;
  const RequestsSpec& requests = step.serving->requests;
  if (const Time arriving = serving.requests.back().arrival; !requests.concurrency && !serving.overloaded &&
                                                             arriving > Time{} &&
                                                             arriving < serving.latency.mean.times(latencies_to_settle))
    serving.warnings.push_back(
        fmt::format("The requests arrive within {} and take {} each, so this run is too short to show whether the load "
                    "can be kept up; send more.",
                    to_text(arriving), to_text(serving.latency.mean)));
  if (requests.shared_prefix > 0 && requests.shared_prefix < prefix_block_tokens)
    serving.warnings.push_back(
        fmt::format("Prefixes are shared in blocks of {} tokens, so a shared_prefix of {} saves nothing.",
                    prefix_block_tokens, requests.shared_prefix));
  if (serving.rejected > 0 && serving.memory.fits())
    serving.warnings.push_back(
        fmt::format("Rejected {} whose input and output pass the {} tokens that {}.",
                    counted(serving.rejected, "request"), with_commas(longest),
                    longest == step.model.max_positions ? "the model has positions for" : "a replica's cache holds"));
  return serving;
}

}  // namespace streamsim
