#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/arguments.h"

namespace streamsim {

// A command prints nothing itself, so that standard output stays empty when it throws.
struct Answer {
  std::string output;
  Words notes;  // for standard error
  bool is_no = false;
};

struct Command {
  std::string_view name;
  std::string_view operand;  // in brackets where it may be left out
  std::string_view flags;    // parted by spaces
  Answer (*answer)(const Arguments&);
  std::string_view summary;
  std::string_view details;
  std::string_view examples;  // lines; the general help shows the first
};

std::span<const Command> commands();

}  // namespace streamsim
