#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "report/studies/sweep_settings.h"
#include "study/sweep/sweep.h"

namespace streamsim {

// A sweep's CSV, which grows a row at a time and so outlives an interruption. A pipe is only written. Throws
// InputError.
class SweepFile {
 public:
  // Locks the file, and drops a last row that was cut short. A file with anything but rows of this sweep is refused,
  // and left as it was. One that has each swept map in a single column keeps that layout.
  SweepFile(std::string path, const Axes& axes, std::string id);

  const std::vector<SweepPoint>& saved() const { return saved_; }

  void add(const SweepPoint& point);  // unless the file has it
  void sort();
  void clear();

 private:
  std::size_t read_rows(const Axes& axes);  // returns the bytes of the whole lines
  void read_row(const std::string& row);
  void append(std::string_view text);
  [[noreturn]] void refuse(std::size_t line, std::string_view cause) const;
  [[noreturn]] void fail() const;

  std::string path_;
  SweepSettings settings_;
  std::string id_;
  bool is_stream_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::vector<SweepPoint> saved_;
  Words rows_;  // by point; empty where the file has none
};

}  // namespace streamsim
