#pragma once

// Simulates measured runs, and scores the predictions against the measurements.
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/text.h"
#include "study/study.h"
#include "study/validate/read_runs.h"

namespace streamsim {

struct ScoredValue {
  std::string key;
  double measured = 0;
  std::optional<double> predicted;  // none where the run is not scored

  // A signed share of the measurement: 0.1 where the prediction is 10% too high.
  std::optional<double> error() const { return predicted ? std::optional(*predicted / measured - 1) : std::nullopt; }
};

// A step that does not fit is still timed, so it is scored. A refused run has no prediction.
enum class RunStatus : std::uint8_t { ok, does_not_fit, refused };

struct ScoredRun {
  std::string id;
  std::string source;
  RunStatus status = RunStatus::ok;
  std::vector<ScoredValue> values;
  Words warnings;
  std::optional<Diagnostic> refusal;
};

// Of one key, as shares. The bias is the mean of the signed errors, and the others are of the absolute ones.
struct KeyScore {
  std::string key;
  std::int64_t count = 0;
  double mean = 0;
  double median = 0;
  double worst = 0;
  double bias = 0;
};

struct SourceScores {
  std::string source;
  std::vector<KeyScore> scores;
};

// Runs, keys and sources are in the order of the file.
struct Validation {
  std::vector<ScoredRun> runs;
  std::vector<KeyScore> scores;
  std::vector<SourceScores> by_source;

  std::int64_t count(RunStatus status) const;
};

// Throws InputError for a measured key that a result lacks, and where every run is refused. The result does not depend
// on `jobs`.
Validation validate(const std::vector<MeasuredRun>& runs, int jobs = 1, const Monitor& monitor = {});

// Its two halves.
std::vector<ScoredRun> score_runs(const std::vector<MeasuredRun>& runs, int jobs, const Monitor& monitor);
Validation validation_of(std::vector<ScoredRun> runs);

}  // namespace streamsim
