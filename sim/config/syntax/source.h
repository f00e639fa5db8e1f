#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/error.h"

namespace streamsim {

// Decodes UTF-8, UTF-16 or UTF-32 into UTF-8 with no byte-order mark and '\n' line ends. Refuses what is not text.
// No-break spaces become plain ones, and colour codes and a Markdown fence around it all are dropped.
std::shared_ptr<const Source> make_source(std::string name, std::string bytes, std::string folder = "");

// A file that cannot be read is blamed on `named_at`.
std::shared_ptr<const Source> read_file(const std::string& path, const Location& named_at = {});
std::shared_ptr<const Source> read_standard_input();

bool is_utf8(std::string_view text);

}  // namespace streamsim
