#include "serving/statistics.h"

#include <algorithm>
#include <cmath>

namespace streamsim {
namespace {

// A queue that keeps up is no longer at the end than at the start. Growth counts where it is both a real share of
// the run and more requests than chance piles up.
bool queue_grows(const std::vector<Time>& waits, Time span) {
  constexpr double share_of_run = 0.03;
  constexpr double requests = 10;
  const auto fifth = std::ssize(waits) / 5;
  if (fifth == 0 || span == Time{}) return false;
  const Time growth = percentiles_of({waits.end() - fifth, waits.end()}).p50 -
                      percentiles_of({waits.begin(), waits.begin() + fifth}).p50;
  return share(growth, span) > std::max(share_of_run, requests / static_cast<double>(waits.size()));
}

// The ramp lasts as long as a request that did not queue, and the drain starts when the last one gets its place. The
// window between them opens on an admission too, so that requests that come in waves are measured over whole waves.
std::optional<SteadyRates> steady_rates(const ServingResult& whole, const TokensOverTime& output, int devices) {
  std::vector<double> placed;
  double running = 0;
  for (const RequestRecord& request : whole.requests) {
    if (request.rejected) continue;
    placed.push_back(seconds(request.placed));
    running += seconds(request.last_token - request.placed) / static_cast<double>(whole.completed);
  }
  if (placed.empty()) return {};
  std::ranges::sort(placed);
  const double start = std::ranges::upper_bound(placed, placed.front() + running)[-1];
  const double end = placed.back();
  if (end - placed.front() < 1.5 * running || end == start) return {};
  double later_tokens = 0;
  double decoding = 0;
  for (const RequestRecord& request : whole.requests) {
    const double first = seconds(request.first_token);
    const double last = seconds(request.last_token);
    const double within = std::min(last, end) - std::max(first, start);
    if (within <= 0) continue;
    later_tokens += static_cast<double>(request.output_tokens - 1) * within / (last - first);
    decoding += within;
  }
  const double rate = output.between(start, end) / (end - start);
  if (rate == 0) return {};
  return SteadyRates{rate * static_cast<double>(whole.completed) / static_cast<double>(whole.output_tokens), rate,
                     rate / devices, decoding > 0 ? later_tokens / decoding : 0};
}

Levels levels_after(Levels changes) {
  std::ranges::sort(changes);
  Levels levels;
  std::int64_t level = 0;
  for (const auto& [time, change] : changes) {
    if (levels.empty() || levels.back().first != time) levels.emplace_back(time, 0);
    levels.back().second = level += change;
  }
  return levels;
}

}  // namespace

Levels requests_in_flight(const std::vector<RequestRecord>& requests) {
  Levels changes;
  for (const RequestRecord& request : requests)
    if (!request.rejected) changes.insert(changes.end(), {{request.arrival, 1}, {request.last_token, -1}});
  return levels_after(std::move(changes));
}

Levels requests_waiting(const std::vector<RequestRecord>& requests) {
  Levels changes;
  for (const RequestRecord& request : requests) {
    if (!request.rejected) changes.insert(changes.end(), {{request.arrival, 1}, {request.started, -1}});
    if (request.placed > request.started)
      changes.insert(changes.end(), {{request.first_token, 1}, {request.placed, -1}});
  }
  return levels_after(std::move(changes));
}

Percentiles percentiles_of(std::vector<Time> times) {
  if (times.empty()) return {};
  std::ranges::sort(times);
  double sum = 0;
  for (const Time time : times) sum += time.real();
  const auto at = [&](int percent) { return times[ceil_div(std::ssize(times) * percent, 100) - 1]; };
  return {{checked_round(sum / static_cast<double>(times.size()))}, at(50), at(90), at(99)};
}

ServingResult summarise(std::vector<RequestRecord> requests, const OutputLog& output, const ServingSpec& spec) {
  ServingResult result{.submitted = std::ssize(requests)};
  std::vector<Time> ttfts;
  std::vector<Time> tpots;
  std::vector<Time> latencies;
  std::vector<Time> served_waits;
  double good = 0;
  for (const RequestRecord& request : requests) {
    if (request.rejected) continue;
    result.makespan = std::max(result.makespan, request.last_token);
    result.preemptions += request.preemptions;
    result.input_tokens += request.input_tokens;
    result.cached_tokens += request.cached_tokens;
    result.host_cached_tokens += request.host_cached_tokens;
    result.output_tokens += request.output_tokens;
    ttfts.push_back(request.ttft());
    if (request.output_tokens > 1) tpots.push_back(request.tpot());
    latencies.push_back(request.last_token - request.arrival);
    served_waits.push_back(request.waited);
    if (request.ttft() <= spec.ttft_goal.value_or(request.ttft()) &&
        request.tpot() <= spec.tpot_goal.value_or(request.tpot()))
      ++good;
  }
  result.completed = std::ssize(latencies);
  result.rejected = result.submitted - result.completed;
  const double duration = seconds(std::max(result.makespan, Time{1}));
  result.output_tokens_per_s = static_cast<double>(result.output_tokens) / duration;
  result.requests_per_s = static_cast<double>(result.completed) / duration;
  result.goodput_per_s = good / duration;
  result.overloaded = !spec.requests.concurrency && queue_grows(served_waits, requests.back().arrival);
  result.ttft = percentiles_of(std::move(ttfts));
  result.tpot = percentiles_of(std::move(tpots));
  result.latency = percentiles_of(std::move(latencies));
  result.itl = output.gaps.percentiles();
  for (const auto& [time, queued] : requests_waiting(requests)) result.peak_queue = std::max(result.peak_queue, queued);
  result.requests = std::move(requests);
  result.steady = steady_rates(result, output.tokens, spec.devices());
  return result;
}

}  // namespace streamsim
