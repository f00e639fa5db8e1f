#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "core/text.h"

namespace streamsim {

// A table that grows a row at a time, and outlives an interruption. A pipe is only written. Throws InputError.
class RowFile {
 public:
  // Takes the file for this process, and changes nothing in it yet. Refuses one with another header.
  RowFile(std::string path, std::string header);

  const Words& rows() const { return rows_; }  // that were there, each with its line end, less a last that was cut
  [[noreturn]] void refuse(std::size_t line, std::string_view cause) const;

  void resume();  // after the last whole row
  void append(std::string_view row);
  void finish(const Words& rows_in_order);  // with none, the file is left empty

 private:
  void read_rows();
  [[noreturn]] void refuse_header() const;
  [[noreturn]] void fail() const;

  std::string path_;
  std::string header_;
  bool is_stream_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  Words rows_;
  std::size_t whole_bytes_ = 0;
};

}  // namespace streamsim
