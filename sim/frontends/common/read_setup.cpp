#include "frontends/common/read_setup.h"

#include "frontends/common/read_cluster.h"
#include "frontends/common/read_schedule.h"
#include "frontends/common/read_timing.h"

namespace streamsim {
namespace {

const Node& cluster_of(const Fields& scenario) {
  if (const Node* cluster = scenario.find("cluster")) return *cluster;
  refuse(scenario.node(), "there is no device; write 'cluster: {device: h100-sxm}', or give --device");
}

}  // namespace

SetupReader::SetupReader(const Fields& scenario, Setup& setup)
    : scenario_(scenario),
      setup_(setup),
      cluster_(cluster_of(scenario)),
      devices_(stated_devices(cluster_)),
      device_(expanded_device(cluster_)) {
  read_timings(device_, scenario, setup.timing);
}

int SetupReader::devices_for_stragglers() const { return streamsim::devices_for_stragglers(cluster_); }

void SetupReader::finish(int devices, int joined) {
  setup_.cluster = read_cluster(cluster_, read_device(device_), joined);
  setup_.cluster.devices = devices;
  if (const Node* schedule = scenario_.find("schedule")) setup_.schedule = read_schedule(*schedule, devices);
}

void read_timings(const Node& device, const Fields& scenario, TimingSpec& timing) {
  for (const Node* section : {timing_of(device), scenario.find("timing")})
    if (section) read_timing(*section, timing);
}

}  // namespace streamsim
