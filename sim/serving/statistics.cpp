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

// The ramp lasts as long as a request that did not queue, and the drain starts when the last prompt is admitted. Each
// request's tokens are taken to come evenly.
std::optional<SteadyRates> steady_rates(const std::vector<RequestRecord>& requests, const ServingResult& whole,
                                        int devices) {
  double ramp = 0;
  double drain = 0;
  for (const RequestRecord& request : requests) {
    if (request.rejected) continue;
    ramp += seconds(request.last_token - request.started) / static_cast<double>(whole.completed);
    drain = std::max(drain, seconds(request.started));
  }
  if (drain < 1.5 * ramp || drain == 0) return {};
  double tokens = 0;
  double later_tokens = 0;
  double decoding = 0;
  for (const RequestRecord& request : requests) {
    if (request.rejected) continue;
    const double first = seconds(request.first_token);
    const double last = seconds(request.last_token);
    if (first > ramp && first <= drain) ++tokens;
    const double within = std::min(last, drain) - std::max(first, ramp);
    if (within <= 0) continue;
    later_tokens += static_cast<double>(request.output_tokens - 1) * within / (last - first);
    decoding += within;
  }
  const double rate = (tokens + later_tokens) / (drain - ramp);
  if (rate == 0) return {};
  return SteadyRates{rate * static_cast<double>(whole.completed) / static_cast<double>(whole.output_tokens), rate,
                     rate / devices, decoding > 0 ? later_tokens / decoding : 0};
}

}  // namespace

void GapHistogram::add(Time gap, std::int64_t count) {
  constexpr double bins_in_a_factor_of_e = 200;
  Bin& bin = bins_[static_cast<int>(bins_in_a_factor_of_e * std::log1p(gap.real()))];
  bin.count += static_cast<double>(count);
  bin.seconds += static_cast<double>(count) * seconds(gap);
}

Percentiles GapHistogram::percentiles() const {
  Bin all;
  for (const auto& [place, bin] : bins_) all = {all.count + bin.count, all.seconds + bin.seconds};
  const auto at = [&](double share) {
    double below = 0;
    for (const auto& [place, bin] : bins_)
      if ((below += bin.count) >= share * all.count) return from_seconds(bin.seconds / bin.count);
    return Time{};
  };
  return {from_seconds(all.seconds / std::max(1.0, all.count)), at(0.5), at(0.9), at(0.99)};
}

std::vector<std::pair<Time, std::int64_t>> requests_before(Time RequestRecord::* until,
                                                           const std::vector<RequestRecord>& requests) {
  std::vector<std::pair<Time, std::int64_t>> changes;
  for (const RequestRecord& request : requests)
    if (!request.rejected) changes.insert(changes.end(), {{request.arrival, 1}, {request.*until, -1}});
  std::ranges::sort(changes);
  std::vector<std::pair<Time, std::int64_t>> levels;
  std::int64_t level = 0;
  for (const auto& [time, change] : changes) {
    if (levels.empty() || levels.back().first != time) levels.emplace_back(time, 0);
    levels.back().second = level += change;
  }
  return levels;
}

Percentiles percentiles_of(std::vector<Time> times) {
  if (times.empty()) return {};
  std::ranges::sort(times);
  double sum = 0;
  for (const Time time : times) sum += time.real();
  const auto at = [&](int percent) { return times[ceil_div(std::ssize(times) * percent, 100) - 1]; };
  return {{checked_round(sum / static_cast<double>(times.size()))}, at(50), at(90), at(99)};
}

ServingResult summarise(std::vector<RequestRecord> requests, const ServingSpec& spec) {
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
  result.steady = steady_rates(requests, result, spec.devices());
  for (const auto& [time, queued] : requests_before(&RequestRecord::started, requests))
    result.peak_queue = std::max(result.peak_queue, queued);
  result.requests = std::move(requests);
  return result;
}

}  // namespace streamsim
