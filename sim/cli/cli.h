#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "cli/commands.h"

namespace streamsim {

// One command, which prints nothing. Throws DiagnosticError for bad input or usage.
Answer answer_to(const Arguments& arguments);

// The whole program, given the arguments after its name. Returns the exit status.
int run_cli(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& err);

}  // namespace streamsim
