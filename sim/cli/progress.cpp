#include "cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <iostream>

#include "core/text.h"

namespace streamsim {
namespace {

constexpr std::string_view wipe = "\r\x1b[K";

std::string time_left(double left_s) {
  if (left_s < 100) return fmt::format("{:.0f} s", std::ceil(left_s));
  return left_s < 6000 ? fmt::format("{:.0f} min", left_s / 60) : fmt::format("{:.1f} h", left_s / 3600);
}

}  // namespace

std::string progress_line(std::size_t done, std::size_t total, double elapsed_s) {
  constexpr std::size_t width = 30;
  std::string bar =
      fmt::format("[{:<{}}] {} of {}", std::string(width * done / total, '#'), width,
                  with_commas(static_cast<std::int64_t>(done)), with_commas(static_cast<std::int64_t>(total)));
  if (done == 0) return bar;
  return fmt::format("{}, {} left", bar,
                     time_left(elapsed_s * static_cast<double>(total - done) / static_cast<double>(done)));
}

Progress::Progress(std::size_t total) : total_(total), is_shown_(total > 0 && isatty(STDERR_FILENO) != 0) {
  if (is_shown_) std::cerr << progress_line(0, total_, 0);
}

Progress::~Progress() {
  if (is_shown_) std::cerr << wipe;
}

void Progress::advance() {
  constexpr std::chrono::milliseconds between_draws{100};
  ++done_;
  if (!is_shown_ || Clock::now() - drawn_ < between_draws) return;
  drawn_ = Clock::now();
  std::cerr << wipe << progress_line(done_, total_, std::chrono::duration<double>(drawn_ - start_).count());
}

}  // namespace streamsim
