#include "report/text/catalog.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/presets.h"
#include "frontends/common/read_cluster.h"
#include "frontends/model/spec/read_model_step.h"
#include "report/studies/calibration.h"
#include "report/text/layout.h"
#include "report/views.h"

namespace streamsim {
namespace {

// A row for each key that has a value, spelled as --set takes it. A key whose default is in words has none until it
// leaves its initialiser.
template <class Spec>
void add_keys(Table& table, const Section& keys, const Spec& spec, const std::string& path = "") {
  keys.for_each_key([&](const Key& key) {
    const std::string name = path + std::string(key.name);
    if (key.form.section != nullptr) return add_keys(table, *key.form.section, spec, name + ".");
    if (key.member.owner != initial<Spec> || key.form.scalar == Form::Scalar::text) return;  // the title has those
    const std::string value = key.member.write(key.form, &spec);
    const bool is_unset =
        !key.fallback.empty() && key.fallback != required && value == key.member.write(key.form, initial<Spec>());
    if (!value.empty() && !is_unset) table.add({name, value, key.plain_meaning()});
  });
}

void add_peaks(Table& table, std::string_view key, const ByDType<OpRate>& rates) {
  for (const DType dtype : all_dtypes)
    if (rates[dtype].per_second > 0)
      table.add({fmt::format("{}.{}", key, name_of(dtype)), to_text(rates[dtype]), "Peak"});
}

std::string title_of(const std::string& title, const std::string& description) {
  return paragraph(title, "") + (description.empty() ? "" : paragraph(description));
}

std::string role_of(const KindInfo& kind) {
  constexpr std::array names{"compute", "comm", "pack", "unpack", "host"};
  return names.at(static_cast<std::size_t>(kind.role));
}

std::string overlap_of(const Software& software) {
  Words names;
  for (const Rewrite rewrite : software.overlap) names.emplace_back(name_of(rewrite));
  return names.empty() ? "none" : join(names);
}

}  // namespace

std::string list_devices() {
  Table table("lrrrrrl");
  table.add({"Device", "bf16 matrix", "Memory", "Bandwidth", "Link", "Linked devices", "Calibrated"});
  for (const Preset& preset : presets()) {
    if (preset.folder != "devices") continue;
    const Device device = load_device(std::string(preset.name));
    const Tier link = device.tiers.empty() ? Tier{} : device.tiers.front();
    table.add({std::string(preset.name), to_text(device.matrix[DType::bf16]), to_text(device.capacity),
               to_text(device.memory_bandwidth), to_text(link.bandwidth), with_commas(link.devices),
               device.calibration.empty() ? "no" : "yes"});
  }
  return table.text();
}

std::string list_software() {
  Table table("lllw");
  table.add({"Software", "Gradients", "Overlap", "Description"});
  for (const Preset& preset : presets()) {
    if (preset.folder != software_folder) continue;
    const Software software = load_software(std::string(preset.name));
    table.add({software.name, std::string(name_of(software.gradients)), overlap_of(software), software.description});
  }
  return table.text();
}

std::string list_operators() {
  Table table("llw");
  table.add({"Operator", "Role", "Does"});
  for (const KindInfo& kind : operator_kinds())
    table.add({std::string(kind.name), role_of(kind), std::string(kind.summary)});
  return table.text();
}

std::string show(const Device& device) {
  Table table("llw");
  add_peaks(table, "matrix", device.matrix);
  add_peaks(table, "vector", device.vector);
  add_keys(table, keys::device, device);
  for (std::size_t tier = 0; tier < device.tiers.size(); ++tier)
    add_keys(table, keys::tier, device.tiers[tier], fmt::format("interconnect.{}.", tier));
  return title_of("Device " + device.name, device.description) + table.text() + parameter_tables(device);
}

std::string show(const Software& software) {
  Table table("llw");
  add_keys(table, keys::software, software);
  return title_of("Software " + software.name, software.description) + table.text();
}

std::string show(const KindInfo& kind) {
  Table table("lw");
  table.add({"Does", std::string(kind.summary)});
  table.add({"Role", role_of(kind)});
  if (!kind.keys.empty()) table.add({"Own keys", join(split(kind.keys, ' '))});
  if (kind.ops_per_element > 0) table.add({"Vector operations", fmt::format("{} an element", kind.ops_per_element)});
  return fmt::format("Operator {}\n{}", kind.name, table.text());
}

}  // namespace streamsim
