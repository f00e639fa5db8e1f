#pragma once

#include <chrono>
#include <cstddef>
#include <string>

namespace streamsim {

// "[#####     ] 50 of 100, 12 s left"
std::string progress_line(std::size_t done, std::size_t total, double elapsed_s);

// A bar on standard error, where that is a terminal. It is wiped at the end.
class Progress {
 public:
  explicit Progress(std::size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance();

 private:
  using Clock = std::chrono::steady_clock;

  std::size_t total_;
  std::size_t done_ = 0;
  bool is_shown_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point drawn_ = start_;
};

}  // namespace streamsim
