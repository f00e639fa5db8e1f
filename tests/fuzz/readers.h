#pragma once

#include <span>
#include <string>
#include <string_view>

namespace streamsim::fuzz {

struct Reader {
  std::string_view name;  // also of its folder under tests/fuzz/found
  void (*read)(const std::string& path);
};

std::span<const Reader> readers();

// Gives the bytes to the reader as a file. Returns whether it accepts them; what it throws, other than an InputError,
// is a fault of its own.
bool accepts(const Reader& reader, std::string_view bytes);

}  // namespace streamsim::fuzz
