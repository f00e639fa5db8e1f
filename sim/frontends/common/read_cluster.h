#pragma once

#include "config/fields.h"
#include "hardware/device.h"

namespace streamsim {

namespace keys {
extern const Section cluster, network, straggler, device, memory, tier, sustained, measured_range, tier_range;
}

Device read_device(const Node& node);
Device load_device(const std::string& name_or_path);
Calibration read_calibration(const Node& node);
std::map<std::string, double, std::less<>> read_errors(const Node& node);
std::shared_ptr<const Stacks> read_stacks(const Node& node);
const Stacks& pooled_stacks();

// The cluster is read in two steps, as the work may set its size. `devices` is the count that it states, if any.
std::optional<int> stated_devices(const Node& cluster);
int devices_for_stragglers(const Node& cluster);
// A preset's name stays as it is, and its readers take that.
Node expanded_device(const Node& cluster);
bool is_built_in_device(const Node& node);
const Node* timing_of(const Node& device);  // of an expanded one
Cluster read_cluster(const Node& node, Device device, int devices);

}  // namespace streamsim
