#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace streamsim {

// The whole program, given the arguments after its name. Returns the exit status.
int run_cli(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& err);

}  // namespace streamsim
