#pragma once

#include <random>
#include <string>
#include <vector>

#include "laws/draw.h"

namespace streamsim::testing::laws {

// The standard fixes the engine's numbers and not those of its distributions.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  int from(int least, int most) { return least + static_cast<int>(engine_() % (most - least + 1)); }
  bool one_in(int count) { return from(1, count) == 1; }
  int among(const std::vector<int>& counts) { return counts[engine_() % counts.size()]; }
  std::string word(const std::vector<std::string>& words) { return words[engine_() % words.size()]; }

  int divisor_of(int count, const auto& suits) {
    std::vector<int> divisors;
    for (int each = 1; each <= count; ++each)
      if (count % each == 0 && suits(each)) divisors.push_back(each);
    return among(divisors);
  }
  int divisor_of(int count) {
    return divisor_of(count, [](int) { return true; });
  }

 private:
  std::mt19937 engine_;
};

Model random_model(Dice& dice);
void draw_sharing(Dice& dice, Model& model, const Layout& layout);  // of caches and of an indexer's picks

}  // namespace streamsim::testing::laws
