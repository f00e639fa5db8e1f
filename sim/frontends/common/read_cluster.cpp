#include "frontends/common/read_cluster.h"

#include <fmt/core.h>

#include <mutex>

#include "config/extends.h"
#include "config/key_forms.h"
#include "frontends/common/read_timing.h"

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

double as_oversubscription(const Node& node) {
  const std::optional<double> ratio = node.is_scalar() ? parse_number(node.text) : std::nullopt;
  if (!ratio || *ratio < 1 || *ratio > 1000) refuse_value(node, "a number from 1 to 1000, such as 4 for 4:1");
  return *ratio;
}

// Only a preset, so that no chain of them can be endless.
std::shared_ptr<const Device> read_like(const Node& node) {
  Node reference = node;
  reference.key = "device";
  if (!is_built_in_device(reference))
    refuse_value(node, "the name of a preset, as 'streamsim list devices' shows them");
  return std::make_shared<const Device>(read_device(reference));
}

OpRate read_best_matmul(const Node& node, const Device& device) {
  const OpRate rate = as_op_rate(node);
  if (rate > device.matrix[DType::bf16]) refuse_value(node, "at most the bf16 matrix peak");
  return rate;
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
    fields.fill(tiers.emplace_back(), "bandwidth latency");
    fields.fill(tiers.back());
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
  fields.fill(tiers.back());
}

MeasuredRange read_measured_range(const Node& node) {
  const Fields fields(node, keys::tier_range);
  MeasuredRange range;
  if (node.children.empty()) return range;
  fields.require(range, "min_bytes max_bytes min_ranks max_ranks");
  fields.fill(range);
  if (range.max_bytes < range.min_bytes) refuse_value(fields.need("max_bytes"), "at least 'min_bytes'");
  if (range.max_ranks < range.min_ranks) refuse_value(fields.need("max_ranks"), "at least 'min_ranks'");
  return range;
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

// clang-format off
namespace keys {

constexpr Key cluster_keys[] = {
  {"device", either(preset, device), custom, "The kind of [device](scenarios.md#device)", required},
  {"devices", count, custom,
   "How many", "For a model, `tp` × `cp` × `dp` × `pp`. For a graph, enough for its `ranks`, groups and stragglers"},
  {"devices_per_node", count, custom, "Size of the tier inside the outermost, or of the only tier", "The device's"},
  {"network", map(network), custom, "The outermost tier", "The device's"},
  {"stragglers", list(map(straggler)), custom, "Slow ranks"}};
constexpr Section cluster{"cluster", cluster_keys};

constexpr Key network_keys[] = {
  {"bandwidth", bandwidth, into<&Tier::bandwidth>, "For each device, in one direction", "The device's"},
  {"latency", time, into<&Tier::latency>, "Of one hop", "The device's"},
  {"oversubscription", number, into<&Tier::oversubscription, as_oversubscription>,
   "Divides the bandwidth: 4 for a 4:1 fabric", "The device's"}};
constexpr Section network{"network", network_keys};

constexpr Key straggler_keys[] = {
  {"rank", count, custom, "Which rank, from 0", required},
  {"slowdown", number, custom, "Its kernels take 1 to 1000 times as long", required}};
constexpr Section straggler{"straggler", straggler_keys};

constexpr Form peaks{.scalar = Form::Scalar::op_rate, .nouns = "operation rate by dtype", .may_be_by_dtype = true};
constexpr Key device_keys[] = {
  {"extends", preset, custom, "A device to [start from](scenarios.md#extends)"},
  {"name", text, into<&Device::name>, "For reports", "The file's stem"},
  {"description", text, into<&Device::description>, "For reports"},
  {"matrix", peaks, into<&Device::matrix, read_peaks>,
   "Dense matrix peaks. Unless given, `fp16` is as `bf16`, and `fp32` as the vector peak", required},
  {"vector", peaks, into<&Device::vector, read_peaks>,
   "Vector peaks. `fp32` is required, and stands for the others", required},
  {"memory", map(memory), custom, "The device's own memory", required},
  {"sms", count, into<&Device::sms>, "Streaming multiprocessors", required},
  {"interconnect", list(map(tier)), into<&Device::tiers, read_tiers>,
   "Tiers, innermost first", "None, which suits one device"},
  {"multicast", flag, into<&Device::multicast>, "The first tier's switch can sum and copy (NVLS), which `multimem` needs"},
  {"sync_overhead", time, into<&Device::sync_overhead>,
   "From an event to the start of what waits for it on another stream"},
  {"sustained", map(sustained), custom, "What is left of the matrix speed at the power limit", "See each"},
  {"price_per_hour", number, into<&Device::price_per_hour>,
   "Of one device, in any currency. Reports print it with a `$`"},
  {"calibration", {.table = Form::Table::calibration}, into<&Device::calibration, read_calibration>,
   "Parameters of each [kernel model](timing.md#the-calibrated-estimator), which `streamsim show DEVICE` lists",
   "Typical values"},
  {"stacks", {.table = Form::Table::stacks}, into<&Device::stacks, read_stacks>,
   "Factors on those parameters, for [each stack's kernels](stacks.md)", "Those pooled over the measured devices"},
  {"like", identifier, into<&Device::like, read_like>,
   "A preset whose `calibration` and `stacks` stand in for what this device lacks, with a warning"},
  {"best_matmul", {Form::Scalar::op_rate, "operation rate"}, into<&Device::best_matmul, read_best_matmul>,
   "The best bf16 rate that was measured, to which the typical parameters are scaled", "71% of the peak"},
  {"errors", named(number), into<&Device::errors, read_errors>,
   "The mean error of each kernel model on shapes held apart, which sets the [ranges](accuracy.md#ranges)",
   "0.1 where it is calibrated, else 0.2"},
  {"measured_range", map(measured_range), into<&Device::measured_range>,
   "The collectives that [`calibrate` saw](calibration.md#the-measured-range). Others get a warning"},
  {"timing", map(timing), custom, "As [in a scenario](scenarios.md#timing), which adds to it"}};
constexpr Section device{"device", device_keys};

constexpr Key memory_keys[] = {
  {"capacity", size, into<&Device::capacity>, "Of device memory", required},
  {"bandwidth", bandwidth, into<&Device::memory_bandwidth>, "Of device memory", required},
  {"l2", size, into<&Device::l2>, "Of the last-level cache", "None"}};
constexpr Section memory{"memory", memory_keys};

constexpr Key tier_keys[] = {
  {"devices", count, into<&Tier::devices, as_device_count>,
   "In one domain; a multiple of the tier before", "Any number, on the last tier only"},
  {"bandwidth", bandwidth, into<&Tier::bandwidth>, "For each device, in one direction", required},
  {"latency", time, into<&Tier::latency>, "Of one hop", required},
  {"topology", choice(topology_names), into<&Tier::topology>, "How its devices are joined"},
  {"oversubscription", number, into<&Tier::oversubscription, as_oversubscription>,
   "Divides the bandwidth of [what crosses this tier](timing.md#the-network): 4 for a 4:1 fabric"}};
constexpr Section tier{"tier", tier_keys};

constexpr Key measured_range_keys[] = {
  {"node", map(tier_range), into<&MeasuredRanges::node, read_measured_range>,
   "Of groups inside a node. `{}` says that none was measured", "Unknown"},
  {"network", map(tier_range), into<&MeasuredRanges::network, read_measured_range>,
   "Of groups that leave their node", "Unknown"}};
constexpr Section measured_range{"measured_range", measured_range_keys};

constexpr Key tier_range_keys[] = {
  {"min_bytes", size, into<&MeasuredRange::min_bytes>, "The smallest message", "None was measured"},
  {"max_bytes", size, into<&MeasuredRange::max_bytes>, "The largest message", "None was measured"},
  {"min_ranks", count, into<&MeasuredRange::min_ranks, as_device_count>, "The smallest group", "None was measured"},
  {"max_ranks", count, into<&MeasuredRange::max_ranks, as_device_count>, "The largest group", "None was measured"},
  {"error", number, into<&MeasuredRange::error>,
   "The mean error on sizes held apart. Between nodes, one above 0.15 widens the [ranges](accuracy.md#ranges)"}};
constexpr Section tier_range{"tier_range", tier_range_keys};

constexpr Key sustained_keys[] = {
  {"bf16", number, into<&Device::sustained, as_share>,
   "The share of a burst's matrix speed that lasts through training and serving"},
  {"fp8", number, into<&Device::sustained_fp8, as_share>, "The same, in 8 bits"}};
constexpr Section sustained{"sustained", sustained_keys};

}  // namespace keys
// clang-format on

namespace {

Device read_expanded(const Node& map) {
  const Fields fields(map, keys::device);
  const Fields memory(fields.need("memory"), keys::memory);
  Device device{.name = "device"};
  fields.fill(device, "matrix vector");
  memory.fill(device, "capacity bandwidth");
  fields.fill(device, "sms");
  if (device.vector[DType::fp32] == OpRate{}) refuse(fields.need("vector"), "'vector' needs an 'fp32' peak");
  if (device.capacity == Bytes{}) refuse_value(memory.need("capacity"), "above zero");
  memory.fill(device);
  fields.fill(device, "calibration name");
  if (const Node* sustained = fields.find("sustained")) Fields(*sustained, keys::sustained).fill(device);
  fields.fill(device);
  return device;
}

struct BuiltIn {
  Node map;
  Device device;
};

// Presets never change, so each is read once, however many points a study has.
const BuiltIn* built_in(const Node& node) {
  if (!is_built_in_device(node)) return nullptr;
  static std::recursive_mutex mutex;  // a preset may be like another
  static std::map<std::string, BuiltIn> known;
  const std::scoped_lock lock(mutex);
  auto found = known.find(node.text);
  if (found == known.end()) {
    Node map = expand(node);
    Device device = read_expanded(map);
    found = known.emplace(node.text, BuiltIn{std::move(map), std::move(device)}).first;
  }
  return &found->second;
}

}  // namespace

bool is_built_in_device(const Node& node) {
  return node.is_scalar() && node.key == "device" && names_preset(node, "device");
}

Device read_device(const Node& node) {
  const BuiltIn* preset = built_in(node);
  return preset ? preset->device : read_expanded(expand(node));
}

const Node* timing_of(const Node& device) {
  const BuiltIn* preset = built_in(device);
  return (preset ? preset->map : device).find("timing");
}

Device load_device(const std::string& name_or_path) { return read_device(reference_to("device", name_or_path)); }

std::optional<int> stated_devices(const Node& cluster) {
  std::optional<int> devices;
  cluster_fields(cluster).read("devices", devices, as_device_count);
  return devices;
}

int devices_for_stragglers(const Node& cluster) {
  const std::map<int, double> stragglers = read_stragglers(cluster_fields(cluster), limits::devices);
  return stragglers.empty() ? 1 : stragglers.rbegin()->first + 1;
}

Node expanded_device(const Node& cluster) {
  const Node& device = cluster_fields(cluster).need("device");
  return is_built_in_device(device) ? device : expand(device);
}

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
