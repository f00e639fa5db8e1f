#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "core/text.h"

namespace streamsim {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;

const fs::path root = STREAMSIM_ROOT;

Words lines_of(const fs::path& path) {
  Words lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

// From the manual's table, so that the rule is stated once. The top row is 0.
std::map<std::string, int> rows_of_folders() {
  std::map<std::string, int> rows;
  bool in_layers = false;
  int row = 0;
  for (const std::string& line : lines_of(root / "docs/architecture.md")) {
    if (line.starts_with("## ")) in_layers = line == "## Layers";
    if (!in_layers || !line.starts_with("| `")) continue;
    const Words pieces = split(split(line, '|')[1], '`');
    for (std::size_t piece = 1; piece < pieces.size(); piece += 2) rows[pieces[piece]] = row;
    ++row;
  }
  return rows;
}

struct Include {
  std::string file;    // from sim/
  std::string header;  // with its opening quote or bracket
};

std::vector<Include> includes() {
  constexpr std::string_view directive = "#include ";
  std::vector<Include> found;
  for (const fs::path& path : fs::recursive_directory_iterator(root / "sim"))
    if (path.extension() == ".h" || path.extension() == ".cpp")
      for (const std::string& line : lines_of(path))
        if (line.starts_with(directive))
          found.push_back({path.lexically_relative(root / "sim"), line.substr(directive.size())});
  return found;
}

Words files_that_include(std::string_view prefix) {
  Words files;
  for (const auto& [file, header] : includes())
    if (header.starts_with(prefix) && (files.empty() || files.back() != file)) files.push_back(file);
  return files;
}

TEST(Layering, AFolderIncludesOnlyFromRowsBelowItsOwn) {
  const std::map<std::string, int> rows = rows_of_folders();
  int crossings = 0;
  for (const auto& [file, header] : includes()) {
    const std::string own = split(file, '/').front();
    ASSERT_TRUE(rows.contains(own)) << "docs/architecture.md has no row for " << own;
    if (!header.starts_with('"') || header.find('/') == std::string::npos) continue;
    const std::string other = split(header.substr(1), '/').front();
    if (other == own) continue;
    ++crossings;
    EXPECT_TRUE(rows.contains(other) && rows.at(other) > rows.at(own)) << file << " includes " << header;
  }
  EXPECT_GT(crossings, 100);
}

TEST(Layering, NoFolderIsTooLargeToScan) {
  std::map<fs::path, int> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root / "sim"))
    files[entry.path().parent_path()] += entry.is_regular_file() ? 1 : 0;
  for (const auto& [folder, count] : files) EXPECT_LE(count, 30) << folder;
}

TEST(Layering, HeavyLibrariesHaveOneHome) {
  EXPECT_THAT(files_that_include("<yaml-cpp/"), ElementsAre("config/syntax/parse_yaml.cpp"));
  EXPECT_THAT(files_that_include("<boost/graph/"), ElementsAre("graph/dag.cpp"));
  EXPECT_THAT(files_that_include("<Eigen/"), ElementsAre("study/calibrate/least_squares.cpp"));
  EXPECT_THAT(files_that_include("<mpi.h"), ElementsAre("study/executor/mpi/transport.cpp"));
}

}  // namespace
}  // namespace streamsim
