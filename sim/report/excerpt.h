#pragma once

#include <map>
#include <string>
#include <vector>

#include "report/views.h"

namespace streamsim {

// What is drawn of one side.
struct Window {
  Time start;
  Time end;
  std::map<StreamId, std::vector<Run>> rows;
  Rank rank = 0;
  bool is_split = false;

  Time length() const { return end - start; }
};

// The part of a step that a still picture shows: one layer or repeat from its middle, or else all of it.
struct Excerpt {
  std::string title;
  std::vector<Window> windows;  // by side
  Time longest;
};

Excerpt excerpt_of(const Sides& sides);

}  // namespace streamsim
