#include "serving/requests.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "core/error.h"
#include "core/text.h"

namespace streamsim {
namespace {

// The standard library's distributions differ between implementations, so only its engines are used.
double uniform(std::mt19937_64& engine) { return (static_cast<double>(engine() >> 12) + 0.5) * 0x1p-52; }

std::int64_t drawn(const Lengths& lengths, std::mt19937_64& engine) {
  const auto least = static_cast<double>(lengths.least);
  const auto most = static_cast<double>(lengths.most);
  if (!lengths.mean) return static_cast<std::int64_t>(std::min(most, least + uniform(engine) * (most - least + 1)));
  const double variance = std::log1p(std::pow(lengths.deviation / *lengths.mean, 2));
  const double radius = std::sqrt(-2 * variance * std::log(uniform(engine)));
  const double normal = radius * std::cos(2 * std::numbers::pi * uniform(engine));
  return std::llround(std::clamp(*lengths.mean * std::exp(normal - variance / 2), least, most));
}

}  // namespace

std::vector<ServedRequest> make_requests(const RequestsSpec& spec, std::int64_t max_chunk) {
  constexpr std::int64_t most_steps = 1'000'000'000;
  constexpr std::int64_t most_blocks = 50'000'000;
  constexpr double latest_s = 5e6;
  const auto check = [](bool holds, const std::string& limit) {
    if (!holds) throw ScenarioError("workload.requests", "these requests pass the limit of " + limit);
  };
  check(spec.count * (spec.shared_prefix / spec.block_tokens) <= most_blocks,
        with_commas(most_blocks) + " blocks of shared prefix");

  // With an engine each, a change of rate leaves the lengths as they were.
  std::mt19937_64 gaps(3 * spec.seed);
  std::mt19937_64 inputs(3 * spec.seed + 1);
  std::mt19937_64 outputs(3 * spec.seed + 2);
  std::vector<ServedRequest> requests(spec.count);
  double now = 0;
  std::int64_t steps = 0;
  for (std::size_t index = 0; index < requests.size(); ++index) {
    ServedRequest& request = requests[index];
    if (spec.trace) {
      request = (*spec.trace)[index];
      now = seconds(request.arrival) / spec.rate_scale;
    } else {
      if (spec.rate && index > 0) now -= std::log(uniform(gaps)) / *spec.rate;
      request = {{}, drawn(spec.input_tokens, inputs), drawn(spec.output_tokens, outputs)};
      request.prefix_blocks.resize(ceil_div(spec.shared_prefix, spec.block_tokens));
      std::iota(request.prefix_blocks.begin(), request.prefix_blocks.end(), 0);
    }
    if (now > latest_s) check(false, fmt::format("{:g} s between the first and the last", latest_s));
    request.arrival = from_seconds(now);
    steps += request.output_tokens + request.input_tokens / max_chunk;
  }
  check(steps <= most_steps, with_commas(most_steps) + " output tokens and chunks of prompts");
  return requests;
}

}  // namespace streamsim
