#pragma once

// The keys of a profile that a fit may move.
//
// A position x stands for a cost of exp(width * x) times the start's, where the cost is 1 / speed, a count of passes,
// or a time plus its usual size, which lets a time leave 0. So x is in standard deviations of how much machines differ,
// and a step's time is close to linear in the costs.

#include <string>
#include <string_view>
#include <vector>

#include "frontends/model/spec/software.h"

namespace streamsim::fitting {

struct Constant {
  enum Kind : std::uint8_t { time, speed, passes };
  enum Runs : std::uint8_t { all, inference, serving, training };

  std::string_view key;
  Kind kind = time;
  Runs runs = all;  // that can depend on it
  double start = 0;
  double width = 1;
  double usual = 0;

  double value_at(double x) const;
  double lowest() const;  // positions
  double highest() const;
};

// Without those that follow another because the profile leaves them out.
std::vector<Constant> constants_of(const Software& software);

std::string value_text(double value, bool is_time);  // to three digits

}  // namespace streamsim::fitting
