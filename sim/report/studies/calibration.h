#pragma once

#include <string>
#include <vector>

#include "study/calibrate/calibrate.h"

namespace streamsim {

std::string calibration_text(const Device& device, const std::vector<ModelFit>& fits, bool is_pooled = false);
std::string worst_row_text(const ModelFit& fit);  // "+23.1% at gemm.csv:45"
std::string calibration_json(const Device& device, const std::vector<ModelFit>& fits);
std::string calibration_csv(const std::vector<ModelFit>& fits);  // a row for each measurement

// A device file that extends `base`, which is a preset's name or a path.
std::string device_file(const std::string& base, const std::vector<ModelFit>& fits);
// The `stacks` section alone, as in devices/stacks/pooled.yaml.
std::string pooled_file(const std::vector<ModelFit>& fits);

// The values of every model on a device, with their meanings.
std::string parameter_tables(const Device& device);

}  // namespace streamsim
