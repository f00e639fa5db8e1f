#pragma once

// Fits the times and speeds of a software profile to measured runs, and says how much of them the runs leave open.
//
// One benchmark is matched equally well by a slower host, slower attention or slower collectives. So each constant is
// pulled towards the profile that the fit starts from, and what that pull alone decides is reported as doubt.

#include <optional>
#include <string>
#include <vector>

#include "core/range.h"
#include "study/validate/validate.h"

namespace streamsim {

struct FittedConstant {
  // Confounded: others could stand in for it. Weak: none could, but it moves the runs little. Unseen: hardly at all.
  enum Evidence : std::uint8_t { determined, confounded, weak, unseen };

  std::string key;  // of the profile
  bool is_time = false;
  double start = 0;  // a time is in seconds
  double fitted = 0;
  Range range;
  Evidence evidence = unseen;

  std::string text(double value) const;  // as a profile has it
};

// The measurement that would remove most doubt.
struct NextRun {
  std::string like;       // the id of a run
  Words settings;         // that change it, as --set takes them
  std::string benchmark;  // the flags of `vllm bench serve` for its load; empty for a step
  double doubt = 0;       // that would be left
};

struct SoftwareFit {
  std::string software;  // that it starts from
  std::vector<FittedConstant> constants;
  std::vector<Words> confounded;  // sets of keys whose effects on the runs are alike

  // The same runs in the same order. The last predicts each by a fit without its source, and has none if there is one
  // run.
  Validation before;
  Validation after;
  Validation held_apart;

  // The standard deviation that the constants leave in a time, as a share of it, in the worst of some nearby scenarios.
  double doubt = 0;
  double run_error = 0;  // for the profile: that doubt and the scatter of the runs, as a mean error
  std::optional<NextRun> next;
  Words warnings;  // beside those of the runs in `after`
};

// `software` is a preset or a path, and takes the place of the profile that each run extends. A run of another stack is
// left out, with a warning. Throws InputError as validate() does, where no run depends on any constant, and where
// the fit misses most runs by far. The result does not depend on `jobs`.
SoftwareFit fit_software(const std::string& software, const std::vector<MeasuredRun>& runs, int jobs = 1,
                         const Monitor& monitor = {});

// The fitted profile as YAML. `extends` names SoftwareFit::software as seen from the file.
std::string profile_file(const std::string& extends, const SoftwareFit& fit);

}  // namespace streamsim
