#include "frontends/chakra/et_paths.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <tuple>

namespace streamsim {
namespace {

namespace fs = std::filesystem;

// Empty unless the name ends in .et or .et.gz.
std::optional<ChakraPath> parse_chakra_path(const fs::path& path) {
  fs::path name = path.extension() == ".gz" ? path.stem() : path.filename();
  if (name.extension() != ".et") return {};
  const std::string stem = name.stem();
  const std::size_t digits = stem.find_last_not_of("0123456789") + 1;
  Rank rank = 0;
  const bool has_rank = std::from_chars(stem.data() + digits, stem.data() + stem.size(), rank).ec == std::errc{};
  if (!has_rank || rank >= limits::devices) return ChakraPath{path, stem};
  return ChakraPath{path, stem.substr(0, digits), rank};
}

bool is_named_by(const ChakraPath& file, const fs::path& prefix) {
  return file.rank && file.prefix == prefix.filename().string() + ".";
}

std::vector<ChakraPath> chakra_paths_in(const fs::path& folder) {
  std::vector<ChakraPath> found;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? fs::path(".") : folder, ignored))
    if (const std::optional<ChakraPath> file = parse_chakra_path(folder / entry.path().filename());
        file && !entry.is_directory(ignored) && !file->prefix.starts_with("._"))  // macOS keeps metadata in these
      found.push_back(*file);
  std::ranges::sort(found, {}, [](const ChakraPath& file) { return std::tie(file.rank, file.path); });
  return found;
}

}  // namespace

std::string chakra_path(const std::string& prefix, Rank rank) { return fmt::format("{}.{}.et", prefix, rank); }

bool has_chakra_prefix(const std::string& path, const std::string& prefix) {
  std::error_code ignored;
  const auto folder_of = [&](const std::string& each) { return fs::absolute(each, ignored).parent_path(); };
  const std::optional<ChakraPath> file = parse_chakra_path(path);
  return file && is_named_by(*file, prefix) && fs::equivalent(folder_of(path), folder_of(prefix), ignored);
}

std::vector<ChakraPath> chakra_paths_with_prefix(const std::string& prefix) {
  std::vector<ChakraPath> found = chakra_paths_in(fs::path(prefix).parent_path());
  std::erase_if(found, [&](const ChakraPath& file) { return !is_named_by(file, prefix); });
  return found;
}

std::vector<ChakraPath> chakra_paths(const std::string& file_folder_or_prefix) {
  const std::string& path = file_folder_or_prefix;
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return chakra_paths_in(path);
  if (!fs::exists(path, ignored)) return chakra_paths_with_prefix(path);
  // With no other files to compare it with, the number in a name such as resnet50.et is no rank.
  const std::optional<ChakraPath> file = parse_chakra_path(path);
  return {file && file->prefix.ends_with('.') ? *file : ChakraPath{path}};
}

}  // namespace streamsim
