#pragma once

#include <algorithm>
#include <memory>

#include "schedule/search/search.h"
#include "schedule/search/trial.h"

namespace streamsim {

// Trials in the order in which they ran. An earlier one keeps the lead on a tie, so `serial` enters first.
class Leaderboard {
 public:
  void enter(Trial trial, const std::string& remark = "") {
    candidates_.push_back(trial.candidate());
    candidates_.back().name += remark;
    const auto entrant = std::make_shared<Trial>(std::move(trial));
    consider(entrant, candidates_.size() - 1, entrant);
  }

  void absorb(Leaderboard other) {
    if (other.best_) consider(other.best_, candidates_.size() + other.best_index_, other.nearest_);
    std::ranges::move(other.candidates_, std::back_inserter(candidates_));
  }

  bool empty() const { return candidates_.empty(); }
  const Trial& best() const { return *best_; }
  const Trial& nearest_to_fitting() const { return *nearest_; }

  Choice finish(Time bound) && {
    candidates_[best_index_].chosen = true;
    return {.best = std::move(best_->outcome), .candidates = std::move(candidates_), .lower_bound = bound};
  }

 private:
  void consider(const std::shared_ptr<Trial>& best, std::size_t index, const std::shared_ptr<Trial>& nearest) {
    if (!nearest_ || nearest->improves_on(*nearest_)) nearest_ = nearest;
    if (best_ && !best->beats(*best_)) return;
    best_ = best;
    best_index_ = index;
  }

  std::vector<Candidate> candidates_;
  std::shared_ptr<Trial> best_;
  std::shared_ptr<Trial> nearest_;
  std::size_t best_index_ = 0;
};

}  // namespace streamsim
