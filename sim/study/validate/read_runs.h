#pragma once

// Reads a file of measured runs: scenarios, each with the figures that real hardware gave for it.
#include <string>
#include <vector>

#include "frontends/model/spec/serving.h"
#include "scenario/document.h"

namespace streamsim {

struct MeasuredValue {
  std::string key;   // a dotted key of the result
  double value = 0;  // above 0, in the key's unit
  Location where;
};

struct MeasuredRun {
  std::string id;
  std::string source;  // empty where none is given
  Document document;
  std::vector<MeasuredValue> measured;
  std::vector<ServedRequest> lengths;  // of each request, where a benchmark has them; they replace the drawn ones
  std::vector<std::string> warnings;   // about what of a benchmark's load cannot be simulated
};

// The request's settings apply to every run. There is at least one run, and no two have one id. Throws InputError; a
// mistake inside a scenario shows only when that is read from its document.
std::vector<MeasuredRun> read_runs(const Request& request);

}  // namespace streamsim
