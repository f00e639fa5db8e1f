#include "cli/output_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "core/error.h"
#include "study/world.h"

namespace streamsim {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throw_errno() { throw std::system_error(errno, std::generic_category()); }

void write_whole(const fs::path& path, const char* mode, std::string_view content) {
  std::FILE* file = std::fopen(path.c_str(), mode);
  if (!file) throw_errno();
  const bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size();
  if (std::fclose(file) != 0 || !written) throw_errno();
}

void replace(const fs::path& target, std::string_view content) {
  const fs::file_status old = fs::status(target);
  if (fs::exists(old) && access(target.c_str(), W_OK) != 0) throw_errno();
  const fs::path draft = target.parent_path() / fmt::format(".streamsim-{}.tmp", getpid());
  try {
    write_whole(draft, "wbx", content);
    if (fs::exists(old)) fs::permissions(draft, old.permissions());
    fs::rename(draft, target);
  } catch (const std::system_error&) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

}  // namespace

bool is_descriptor(const std::string& path) {
  return path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
}

void write_output_file(const std::string& path, std::string_view content) {
  if (!World::instance().leads()) return;
  try {
    if (fs::is_regular_file(path) && !is_descriptor(path))
      replace(fs::canonical(path), content);  // a symbolic link stays one
    else if (fs::exists(fs::symlink_status(path)))
      write_whole(path, "wb", content);
    else
      replace(path, content);
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("cannot write '{}': {}", path, error.code().message()));
  }
}

}  // namespace streamsim
