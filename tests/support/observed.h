#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

// A model's step as a user can see it, from the text of a scenario. Tests that go through this need no type of the
// simulator's.
namespace streamsim::testing {

// By operator name, without its layer, its micro-batch or any other number. What full recomputation runs starts with
// "again.".
using ByOperator = std::map<std::string, double>;

struct Observed {
  std::string refusal;  // then there is nothing else

  // As reported.
  double makespan_s = 0;
  double mfu = 0;
  double model_flops = 0;  // in training
  double parameters = 0;
  double peak_bytes = 0;
  double activation_bytes = 0;
  std::vector<std::string> warnings;

  // Summed over all the ranks.
  ByOperator flops;   // of matrix arithmetic
  ByOperator bytes;   // of collectives and sends, as nccl-tests counts them
  double routed = 0;  // pairs of a token and an expert, in inference
  double weights = 0;
  double weight_bytes = 0;
  double cache_bytes = 0;  // with the states of fixed size
  double optimizer_numbers = 0;
};

Observed observe(const std::string& scenario);

// What the schema offers for `parallel`, `rewrites` and the kinds of layer: "tp", or "pipeline: gpipe" for a word.
std::set<std::string> choices_in_the_schema();

}  // namespace streamsim::testing
