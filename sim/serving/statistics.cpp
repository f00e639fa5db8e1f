#include "serving/statistics.h"

#include <algorithm>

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

}  // namespace

Percentiles percentiles_of(std::vector<Time> times) {
  if (times.empty()) return {};
  std::ranges::sort(times);
  double sum = 0;
  for (const Time time : times) sum += time.real();
  const auto at = [&](int percent) { return times[ceil_div(std::ssize(times) * percent, 100) - 1]; };
  return {{checked_round(sum / static_cast<double>(times.size()))}, at(50), at(90), at(99)};
}

ServingResult summarise(std::vector<RequestRecord> requests, const std::vector<Time>& waits, const ServingSpec& spec) {
  ServingResult result{.submitted = std::ssize(requests)};
  std::vector<Time> ttfts;
  std::vector<Time> tpots;
  std::vector<Time> latencies;
  std::vector<Time> served_waits;
  double good = 0;
  for (std::size_t index = 0; index < requests.size(); ++index) {
    const RequestRecord& request = requests[index];
    if (request.rejected) continue;
    result.makespan = std::max(result.makespan, request.last_token);
    result.preemptions += request.preemptions;
    result.input_tokens += request.input_tokens;
    result.cached_tokens += request.cached_tokens;
    result.output_tokens += request.output_tokens;
    ttfts.push_back(request.ttft());
    if (request.output_tokens > 1) tpots.push_back(request.tpot());
    latencies.push_back(request.last_token - request.arrival);
    served_waits.push_back(waits[index]);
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
  result.requests = std::move(requests);
  return result;
}

}  // namespace streamsim
