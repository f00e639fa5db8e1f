#include "cli/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/invoke.h"
#include "core/error.h"

namespace streamsim {
namespace {

namespace fs = std::filesystem;

TEST(OutputFile, AReaderOfTheOldFileNeverSeesAPartOfTheNew) {
  const ScratchFolder folder;
  std::ifstream reader(folder.write("out", "old"));
  write_output_file(folder.path("out"), "new");
  std::string seen;
  reader >> seen;
  EXPECT_EQ(seen, "old");
  EXPECT_EQ(folder.read("out"), "new");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path("")), {}), 1);
}

TEST(OutputFile, LinksAndPermissionsStay) {
  const ScratchFolder folder;
  const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.write("target", "old"), owner_only);
  fs::create_symlink("target", folder.path("link"));
  write_output_file(folder.path("link"), "new");
  EXPECT_TRUE(fs::is_symlink(folder.path("link")));
  EXPECT_EQ(folder.read("target"), "new");
  EXPECT_EQ(fs::status(folder.path("target")).permissions(), owner_only);
}

TEST(OutputFile, ALinkMayLeadToANewFileButNotInACircle) {
  const ScratchFolder folder;
  fs::create_symlink("target", folder.path("link"));
  write_output_file(folder.path("link"), "new");
  EXPECT_EQ(folder.read("target"), "new");
  fs::create_symlink("circle", folder.path("circle"));
  EXPECT_THROW(write_output_file(folder.path("circle"), "new"), InputError);
}

TEST(OutputFile, APipeIsWrittenInPlace) {
  const ScratchFolder folder;
  const std::string path = folder.path("pipe");
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
  ASSERT_GE(reader, 0);
  write_output_file(path, "text");
  std::string seen(4, ' ');
  EXPECT_EQ(read(reader, seen.data(), seen.size()), 4);
  close(reader);
  EXPECT_EQ(seen, "text");
  EXPECT_TRUE(fs::is_fifo(path));
}

}  // namespace
}  // namespace streamsim
