#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/text.h"
#include "study/compare/compare.h"

// What several reports ask of a result.
namespace streamsim {

enum class Detail : std::uint8_t { summary, every_operator };

// A result among those that a report shows together. The label is empty where it is alone.
struct Side {
  std::string_view label;
  const Result* result;
};
using Sides = std::vector<Side>;

Sides sides_of(const Result& result);
Sides sides_of(const Comparison& comparison);

// The runs on a simulated rank that are not views, in the written order.
std::vector<Run> kernels_on(const Outcome& outcome, int rank);

inline Time duration_of(const Run& run) { return run.span->end - run.span->start; }

// The sides may fold differently. Where `rank` is not simulated, the nearest one below it in its class stands in.
int simulated_as(const RankFolding& folding, Rank rank);

Rank last_rank_of(const Outcome& outcome);
std::string describe(const SimulatedRank& rank);  // "rank 0 (stands for 8 ranks)"

std::string describe(const Precision& precision);  // "fp8, bf16 cache"

std::string target_of(const Step& step, const Outcome& outcome);

// The kinds of rank group that communicate. A pipeline's are its sends and its receives.
constexpr std::array<std::string_view, 5> group_names{"tensor", "expert", "context", "pipeline", "data"};
Time exposed_in(const Breakdown& breakdown, std::string_view group);

Words allowed_rewrites(const Result& result);
Words applied_rewrites(const Result& result);

Words warnings_of(const Sides& sides);  // each once

// A sentence for each side whose memory does not fit.
Words shortfalls_of(const Sides& sides);

}  // namespace streamsim
