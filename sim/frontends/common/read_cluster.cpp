#include <fmt/core.h>

#include "config/extends.h"
#include "config/quantities.h"
#include "config/values.h"
#include "frontends/common/sections.h"

namespace streamsim {
namespace {

ByDType<OpRate> read_peaks(const Node& node) {
  if (!node.is_map() || node.children.empty()) refuse_value(node, "peaks by dtype, such as {bf16: 989 TFLOP/s}");
  ByDType<OpRate> peaks;
  for (const Node& peak : node.children) peaks[key_as_dtype(peak)] = as_op_rate(peak);
  return peaks;
}

double as_share(const Node& node) {
  const double value = as_number(node);
  if (value < 0.01 || value > 1) refuse_value(node, "a share from 0.01 to 1");
  return value;
}

void check_nesting(const std::vector<Tier>& tiers, const Node& culprit) {
  for (std::size_t outer = 1; outer < tiers.size(); ++outer) {
    const int inner = tiers[outer - 1].devices;
    if (inner == 0) refuse(culprit, "only the last tier of 'interconnect' may leave out 'devices'");
    if (tiers[outer].devices % inner != 0)
      refuse(culprit, fmt::format("the tiers of 'interconnect' must nest, but {} devices are not a multiple of {}",
                                  tiers[outer].devices, inner));
  }
}

std::vector<Tier> read_tiers(const Node& node) {
  if (std::ssize(as_list(node)) > limits::tiers) refuse_value(node, fmt::format("at most {} tiers", limits::tiers));
  std::vector<Tier> tiers;
  for (const Node& item : node.children) {
    const Fields fields(item, keys::tier);
    Tier tier{.bandwidth = as_bandwidth(fields.need("bandwidth")), .latency = as_time(fields.need("latency"))};
    fields.read("devices", tier.devices, as_device_count);
    fields.read("topology", tier.topology, one_of<Topology>(topology_names));
    tiers.push_back(tier);
    check_nesting(tiers, item);
  }
  return tiers;
}

void resize_node(std::vector<Tier>& tiers, const Node& devices_per_node) {
  if (tiers.empty()) refuse(devices_per_node, "'devices_per_node' needs a device that has an 'interconnect'");
  tiers[tiers.size() == 1 ? 0 : tiers.size() - 2].devices = static_cast<int>(as_device_count(devices_per_node));
  check_nesting(tiers, devices_per_node);
}

void change_network(std::vector<Tier>& tiers, const Node& network) {
  const Fields fields(network, keys::network);
  const bool has_network = tiers.size() > 1 || (tiers.size() == 1 && tiers[0].devices == 0);
  if (!has_network) tiers.push_back({.bandwidth = as_bandwidth(fields.need("bandwidth")), .latency = microseconds(5)});
  fields.read("bandwidth", tiers.back().bandwidth, as_bandwidth);
  fields.read("latency", tiers.back().latency, as_time);
}

Fields cluster_fields(const Node& node) { return {node, keys::cluster}; }

std::map<int, double> read_stragglers(const Fields& cluster, int devices) {
  constexpr double slowest = 1000;
  std::map<int, double> stragglers;
  const Node* list = cluster.find("stragglers");
  if (!list) return stragglers;
  for (const Node& item : as_items(*list)) {
    const Fields fields(item, keys::straggler);
    const auto rank = static_cast<int>(Count{0, devices - 1}(fields.need("rank")));
    const double slowdown = as_number(fields.need("slowdown"));
    if (slowdown < 1 || slowdown > slowest) refuse_value(fields.need("slowdown"), "a number from 1 to 1000");
    if (!stragglers.emplace(rank, slowdown).second)
      refuse(fields.need("rank"), fmt::format("'stragglers' names rank {} twice", rank));
  }
  return stragglers;
}

}  // namespace

Device read_device(const Node& node) {
  const Node map = expand(node);
  const Fields fields(map, keys::device);
  const Fields memory(fields.need("memory"), keys::memory);
  Device device{.name = "device",
                .matrix = read_peaks(fields.need("matrix")),
                .vector = read_peaks(fields.need("vector")),
                .capacity = as_bytes(memory.need("capacity")),
                .memory_bandwidth = as_bandwidth(memory.need("bandwidth")),
                .sms = static_cast<int>(as_size(fields.need("sms")))};
  if (device.vector[DType::fp32] == OpRate{}) refuse(fields.need("vector"), "'vector' needs an 'fp32' peak");
  if (device.capacity == Bytes{}) refuse_value(memory.need("capacity"), "above zero");
  memory.read("l2", device.l2, as_bytes);
  fields.read("calibration", device.calibration, read_calibration);
  fields.read("name", device.name, as_text);
  if (const Node* sustained = fields.find("sustained")) {
    const Fields shares(*sustained, keys::sustained);
    shares.read("bf16", device.sustained, as_share);
    shares.read("fp8", device.sustained_fp8, as_share);
  }
  fields.read("description", device.description, as_text);
  fields.read("interconnect", device.tiers, read_tiers);
  fields.read("sync_overhead", device.sync_overhead, as_time);
  fields.read("price_per_hour", device.price_per_hour, as_amount);
  return device;
}

std::optional<int> stated_devices(const Node& cluster) {
  std::optional<int> devices;
  cluster_fields(cluster).read("devices", devices, as_device_count);
  return devices;
}

int devices_for_stragglers(const Node& cluster) {
  const std::map<int, double> stragglers = read_stragglers(cluster_fields(cluster), limits::devices);
  return stragglers.empty() ? 1 : stragglers.rbegin()->first + 1;
}

Node expanded_device(const Node& cluster) { return expand(cluster_fields(cluster).need("device")); }

Cluster read_cluster(const Node& node, Device device, int devices) {
  const Fields fields = cluster_fields(node);
  if (const Node* size = fields.find("devices_per_node")) resize_node(device.tiers, *size);
  if (const Node* network = fields.find("network")) change_network(device.tiers, *network);
  const int joined = device.tiers.empty() ? 1 : device.tiers.back().devices;
  if (joined != 0 && devices > joined)
    refuse(
        fields.find("devices") ? fields.need("devices") : fields.need("device"),
        fmt::format("the cluster has {}, but the interconnect of {} joins only {}; add a tier to its 'interconnect'{}",
                    counted(devices, "device"), quote(device.name), with_commas(joined),
                    device.tiers.size() > 1 ? "" : ", or give cluster.network"));
  return {std::move(device), devices, read_stragglers(fields, devices)};
}

}  // namespace streamsim
