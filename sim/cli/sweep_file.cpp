#include "cli/sweep_file.h"

#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "cli/output_file.h"
#include "core/error.h"
#include "report/studies/sweep.h"

namespace streamsim {
namespace {

bool is_stream(const std::string& path) {
  std::error_code ignored;
  return is_descriptor(path) || std::filesystem::is_other(path, ignored);
}

}  // namespace

SweepFile::SweepFile(std::string path, const Axes& axes, std::string id)
    : path_(std::move(path)),
      settings_(axes),
      id_(std::move(id)),
      is_stream_(is_stream(path_)),
      file_(std::fopen(path_.c_str(), "ab"), std::fclose),
      rows_(settings_.points()) {
  if (!file_) fail();
  std::size_t whole_bytes = 0;
  if (!is_stream_) {
    // Some network file systems have no locks, which is no reason to stop.
    if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
      throw InputError(fmt::format("another sweep is writing '{}'", path_));
    whole_bytes = read_rows(axes);
    if (ftruncate(fileno(file_.get()), static_cast<off_t>(whole_bytes)) != 0) fail();
  }
  if (whole_bytes == 0) append(sweep_header(settings_));
}

std::size_t SweepFile::read_rows(const Axes& axes) {
  const auto refuse_header = [&] {
    refuse(1, "these are not the columns of this sweep, in UTF-8 and parted by commas");
  };
  std::ifstream in(path_, std::ios::binary);
  if (!in) fail();
  // An editor may have added a byte-order mark, carriage returns and empty lines.
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  const SweepSettings whole(axes, SweepSettings::whole);
  const std::string other_header = sweep_header(whole);
  std::string start(mark.size() + std::max(sweep_header(settings_).size(), other_header.size()), '\0');
  start.resize(in.read(start.data(), std::ssize(start)).gcount());
  const std::size_t skipped = start.starts_with(mark) ? mark.size() : 0;
  const std::string first = start.substr(skipped, start.find_first_of("\r\n") - skipped);
  if (first + '\n' == other_header) settings_ = whole;
  const std::string header = sweep_header(settings_);
  if (!header.starts_with(first) && !other_header.starts_with(first)) refuse_header();
  in.clear();
  in.seekg(static_cast<std::streamoff>(skipped));
  std::string line;
  std::size_t whole_bytes = 0;
  for (std::size_t end = skipped; std::getline(in, line) && !in.eof(); whole_bytes = end) {
    end += line.size() + 1;
    if (line.ends_with('\r')) line.pop_back();
    if (whole_bytes == 0 && line + '\n' != header) refuse_header();
    if (whole_bytes > 0 && !line.empty()) read_row(line + '\n');
  }
  if (in.bad()) fail();
  return whole_bytes;
}

void SweepFile::read_row(const std::string& row) {
  const std::size_t line = saved_.size() + 2;
  std::optional<SweepPoint> point = read_sweep_row(settings_, row, id_);
  if (!point)
    refuse(line, "this row is not of this sweep: it was edited, or the scenario or a file that it names has changed");
  if (!rows_[point->index].empty()) refuse(line, "this row repeats a point");
  rows_[point->index] = row;
  saved_.push_back(std::move(*point));
}

void SweepFile::refuse(std::size_t line, std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}; give --csv another file, or remove this one", path_, line, cause));
}

void SweepFile::fail() const {
  throw InputError(fmt::format("cannot write '{}': {}", path_, std::generic_category().message(errno)));
}

void SweepFile::append(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size() || std::fflush(file_.get()) != 0) fail();
}

void SweepFile::add(const SweepPoint& point) {
  std::string& row = rows_[point.index];
  if (!row.empty()) return;
  row = sweep_row(settings_, point, id_);
  append(row);
}

void SweepFile::sort() {
  if (!is_stream_) write_output_file(path_, sweep_header(settings_) + join(rows_, ""));
}

void SweepFile::clear() {
  if (!is_stream_) write_output_file(path_, "");
}

}  // namespace streamsim
