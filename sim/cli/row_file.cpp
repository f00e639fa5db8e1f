#include "cli/row_file.h"

#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "cli/output_file.h"
#include "core/error.h"

namespace streamsim {
namespace {

bool is_stream(const std::string& path) {
  std::error_code ignored;
  return is_descriptor(path) || std::filesystem::is_other(path, ignored);
}

}  // namespace

RowFile::RowFile(std::string path, std::string header)
    : path_(std::move(path)),
      header_(std::move(header)),
      is_stream_(is_stream(path_)),
      file_(std::fopen(path_.c_str(), "ab"), std::fclose) {
  if (!file_) fail();
  if (is_stream_) return;
  // Some network file systems have no locks, which is no reason to stop.
  if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw InputError(fmt::format("another sweep is writing '{}'", path_));
  read_rows();
}

void RowFile::read_rows() {
  std::ifstream in(path_, std::ios::binary);
  if (!in) fail();
  // An editor may have added a byte-order mark, carriage returns and empty lines.
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  std::string start(mark.size() + header_.size(), '\0');
  start.resize(in.read(start.data(), std::ssize(start)).gcount());
  const std::size_t skipped = start.starts_with(mark) ? mark.size() : 0;
  if (!header_.starts_with(start.substr(skipped, start.find_first_of("\r\n") - skipped))) refuse_header();
  in.clear();
  in.seekg(static_cast<std::streamoff>(skipped));
  std::string line;
  for (std::size_t end = skipped; std::getline(in, line) && !in.eof(); whole_bytes_ = end) {
    end += line.size() + 1;
    if (line.ends_with('\r')) line.pop_back();
    if (whole_bytes_ == 0 && line + '\n' != header_) refuse_header();
    if (whole_bytes_ > 0 && !line.empty()) rows_.push_back(line + '\n');
  }
  if (in.bad()) fail();
}

void RowFile::refuse(std::size_t line, std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}; give --csv another file, or remove this one", path_, line, cause));
}

void RowFile::refuse_header() const {
  refuse(1, "these are not the columns of this sweep, in UTF-8 and parted by commas");
}

void RowFile::fail() const {
  throw InputError(fmt::format("cannot write '{}': {}", path_, std::generic_category().message(errno)));
}

void RowFile::resume() {
  if (!is_stream_ && ftruncate(fileno(file_.get()), static_cast<off_t>(whole_bytes_)) != 0) fail();
  if (whole_bytes_ == 0) append(header_);
}

void RowFile::append(std::string_view row) {
  if (std::fwrite(row.data(), 1, row.size(), file_.get()) != row.size() || std::fflush(file_.get()) != 0) fail();
}

void RowFile::finish(const Words& rows_in_order) {
  if (!is_stream_) write_output_file(path_, rows_in_order.empty() ? "" : header_ + join(rows_in_order, ""));
}

}  // namespace streamsim
