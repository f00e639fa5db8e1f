#pragma once

#include <string>
#include <string_view>

namespace streamsim {

// A regular file is replaced whole or not at all; a pipe or a device is written in place. Throws InputError, naming
// the path, if the write fails. Under MPI, only rank 0 writes.
void write_output_file(const std::string& path, std::string_view content);

// Whether the path names an open descriptor, which must stay connected to whatever it leads to.
bool is_descriptor(const std::string& path);

}  // namespace streamsim
