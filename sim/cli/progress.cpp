#include "cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <iostream>

#include "core/text.h"
#include "study/executor/world.h"

namespace streamsim {
namespace {

constexpr std::string_view wipe = "\r\x1b[K";

std::string time_left(double left_s) {
  if (left_s < 100) return fmt::format("{:.0f} s", std::ceil(left_s));
  return left_s < 6000 ? fmt::format("{:.0f} min", left_s / 60) : fmt::format("{:.1f} h", left_s / 3600);
}

}  // namespace

std::string progress_line(std::size_t done, std::size_t total, std::optional<double> elapsed_s) {
  constexpr std::size_t width = 30;
  std::string bar =
      fmt::format("[{:<{}}] {} of {}", std::string(width * done / total, '#'), width,
                  with_commas(static_cast<std::int64_t>(done)), with_commas(static_cast<std::int64_t>(total)));
  if (done == 0 || !elapsed_s) return bar;
  return fmt::format("{}, {} left", bar,
                     time_left(*elapsed_s * static_cast<double>(total - done) / static_cast<double>(done)));
}

ProgressBar::~ProgressBar() {
  if (is_shown_) std::cerr << wipe;
}

Monitor ProgressBar::monitor(const Caller& caller) {
  if (caller.monitor) return *caller.monitor;
  if (isatty(STDERR_FILENO) == 0 || !World::instance().is_root()) return {};
  return {.on_progress = [this](std::size_t done, std::size_t total) { draw(done, total); }};
}

void ProgressBar::draw(std::size_t done, std::size_t total) {
  constexpr std::chrono::milliseconds between_draws{100};
  total_grows_ = total_grows_ || (total_ > 0 && total > total_);
  total_ = total;
  if (total == 0 || (is_shown_ && Clock::now() - drawn_ < between_draws)) return;
  drawn_ = Clock::now();
  const double elapsed_s = std::chrono::duration<double>(drawn_ - start_).count();
  std::cerr << (is_shown_ ? wipe : "")
            << progress_line(done, total, total_grows_ ? std::nullopt : std::optional(elapsed_s));
  is_shown_ = true;
}

}  // namespace streamsim
