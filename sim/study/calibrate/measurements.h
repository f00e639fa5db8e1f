#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/text.h"
#include "study/calibrate/measurement.h"

namespace streamsim {

struct MeasurementRequest {
  Words files;                        // kernel tables and nccl-tests logs
  std::optional<std::string> device;  // of a table with several, whose rows to take; empty for all
  std::optional<std::string> op;      // for a log that names none
};

struct Measurements {
  std::vector<Measurement> rows;
  Words notes;
  Words warnings;
};

// Throws InputError, also for a file that yields no row.
Measurements read_measurements(const MeasurementRequest& request);

}  // namespace streamsim
