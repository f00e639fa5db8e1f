#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>

#include "cli/arguments.h"
#include "study/study.h"

namespace streamsim {

// "[#####     ] 50 of 100, 12 s left"
std::string progress_line(std::size_t done, std::size_t total, std::optional<double> elapsed_s);

// A bar on standard error, where that is a terminal. It is wiped at the end.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // The caller's own monitor, or else the bar's, which must not be called once the bar is gone.
  Monitor monitor(const Caller& caller = {});

 private:
  using Clock = std::chrono::steady_clock;

  void draw(std::size_t done, std::size_t total);

  bool is_shown_ = false;
  std::size_t total_ = 0;
  bool total_grows_ = false;  // as a search goes on, and then the time left is not known
  Clock::time_point start_ = Clock::now();
  Clock::time_point drawn_ = start_;
};

}  // namespace streamsim
