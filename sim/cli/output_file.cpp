#include "cli/output_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <system_error>

#include "core/error.h"
#include "study/executor/world.h"

namespace streamsim {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throw_errno() { throw std::system_error(errno, std::generic_category()); }

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File open_file(const fs::path& path, const char* mode) {
  File file(std::fopen(path.c_str(), mode), std::fclose);
  if (!file) throw_errno();
  return file;
}

void write_all(const File& file, std::string_view content) {
  if (std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() || std::fflush(file.get()) != 0)
    throw_errno();
}

// The file that a symbolic link leads to, which need not exist yet.
fs::path behind_links(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

void replace(const fs::path& target, std::string_view content) {
  const fs::file_status old = fs::status(target);
  if (fs::exists(old) && access(target.c_str(), W_OK) != 0) throw_errno();
  const fs::path draft = target.parent_path() / fmt::format(".streamsim-{:08x}.tmp", std::random_device()());
  const File file = open_file(draft, "wbx");
  try {
    if (fs::exists(old)) fs::permissions(draft, old.permissions());
    write_all(file, content);
    // Some file systems tell of a full disk only here, and some cannot be asked.
    if (fsync(fileno(file.get())) != 0 && errno != EINVAL) throw_errno();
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
  if (!World::instance().is_root()) return;
  try {
    const fs::file_status status = fs::status(path);  // throws for links that go in a circle
    if (is_descriptor(path) || (fs::exists(status) && !fs::is_regular_file(status)))
      write_all(open_file(path, "ab"), content);
    else
      replace(behind_links(path), content);
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("cannot write '{}': {}", path, error.code().message()));
  }
}

}  // namespace streamsim
