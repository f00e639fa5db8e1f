// What a checkpoint's quantization config says, whichever tool wrote it: formats, and the modules that take them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/syntax/node.h"
#include "frontends/model/spec/precision.h"

namespace streamsim {

// Not yet an error, as the scenario may state the formats itself.
struct Unreadable {
  Node cause;
};
[[noreturn]] void give_up(const Node& node, const std::string& what);

// A module's name or a part of it, a glob, or a regular expression after "re:".
struct ModulePattern {
  Node pattern;
  Format format;
};

struct Scheme {
  Format wide;
  Format linear;                        // before the patterns
  Format experts;                       // likewise
  std::vector<ModulePattern> patterns;  // a later one wins
  std::optional<DType> kv_cache;
  std::string caveat;
};

Scheme read_scheme(const Node& config, DType wide);

}  // namespace streamsim
