#pragma once

#include <string>
#include <string_view>

namespace streamsim {

// A regular file is replaced whole or not at all; a pipe or a device is written in place. Throws InputError, naming
// the path, if the write fails.
void write_output_file(const std::string& path, std::string_view content);

}  // namespace streamsim
