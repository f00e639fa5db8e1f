#pragma once

#include <algorithm>
#include <optional>

#include "search/search.h"
#include "search/trial.h"

namespace streamsim {

// Trials in the order in which they ran. An earlier one keeps the lead on a tie, so `serial` enters first.
class Contest {
 public:
  void enter(Trial trial, const std::string& remark = "") {
    candidates_.push_back(trial.candidate());
    candidates_.back().name += remark;
    consider(std::move(trial), candidates_.size() - 1);
  }

  void absorb(Contest other) {
    if (other.best_) consider(std::move(*other.best_), candidates_.size() + other.best_index_);
    std::ranges::move(other.candidates_, std::back_inserter(candidates_));
  }

  const Trial& best() const { return *best_; }

  Choice finish(Time bound) && {
    candidates_[best_index_].chosen = true;
    return {.best = std::move(best_->outcome), .candidates = std::move(candidates_), .lower_bound = bound};
  }

 private:
  void consider(Trial trial, std::size_t index) {
    if (best_ && !trial.beats(*best_)) return;
    best_ = std::move(trial);
    best_index_ = index;
  }

  std::vector<Candidate> candidates_;
  std::optional<Trial> best_;
  std::size_t best_index_ = 0;
};

}  // namespace streamsim
