#include "report/studies/plan_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "config/presets.h"
#include "config/syntax/emit.h"
#include "core/format.h"

namespace streamsim {
namespace {

constexpr auto plan_terms = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ttft", "Time to first token: from sending a request to the first word of its answer."},
    {"tpot", "Time per output token: the mean time between the later tokens of one answer."},
    {"p50", "The median: half of the requests do at least this well."},
    {"p90", "The 90th percentile: 9 requests in 10 do at least this well."},
    {"p99", "The 99th percentile: 99 requests in 100 do at least this well."},
    {"replicas", "Copies of the model, which share the requests."},
    {"prefill", "A pool of devices that only reads prompts."},
    {"decode", "A pool of devices that only writes answers."},
    {"tp", "Tensor parallelism: devices that share each layer's matrices."},
    {"ep", "Expert parallelism: devices over which a layer's experts are spread."},
    {"pp", "Pipeline parallelism: stages that each hold some of the layers."},
    {"vpp", "Chunks of layers in each pipeline stage, which take turns."},
    {"dp", "Data parallelism: copies that each take a part of the batch."},
    {"cp", "Context parallelism: devices that share each sequence."},
    {"sharding", "What the copies share out: the optimiser's state (zero1), gradients too (zero2), or all (fsdp)."},
    {"micro_batch", "Sequences that go through the model together."},
    {"recompute", "Activations are worked out again in the backward pass, to save memory."},
    {"max_batch", "The most requests that run at once."},
    {"max_batch_tokens", "The most tokens in one step; a longer prompt is read in chunks."},
    {"concurrency", "Users who each wait for an answer before they ask again."},
});

std::string degrees_text(const ParallelSpec& parallel) {
  Words parts;
  for (const auto& [degree, name] : {std::pair{parallel.tp, "tensor"},
                                     {parallel.cp, "context"},
                                     {parallel.pp, "pipeline"},
                                     {parallel.dp, "data"},
                                     {parallel.ep, "expert"}})
    if (degree > 1) parts.push_back(fmt::format("{} parallelism {}", name, degree));
  return parts.empty() ? "" : ", with " + join(parts);
}

std::string pool_text(const PoolSpec& pool) {
  return fmt::format("{} on {}{}{}", counted(pool.replicas, "replica"),
                     hardware_text(Hardware().add(pool.cluster.device, pool.parallel.devices())),
                     pool.replicas > 1 ? " each" : "", degrees_text(pool.parallel));
}

}  // namespace

std::string device_label(const std::string& name) {
  if (!find_preset("devices", name)) return name;
  Words parts = split(boost::to_upper_copy(name), '-');
  std::erase(parts, "SXM");
  return boost::replace_all_copy(join(parts, " "), "PCIE", "PCIe");
}

std::string hardware_text(const Hardware& hardware) {
  Words parts;
  for (const auto& [name, count, price] : hardware.kinds) {
    const std::string label = device_label(name);
    const bool takes_an_s = label != name && label.back() >= '0' && label.back() <= '9';
    const char* const plural = takes_an_s ? "s" : " devices";
    parts.push_back(fmt::format("{} {}{}", with_commas(count), label, count == 1 ? "" : plural));
  }
  return join(parts, " and ");
}

std::string cost_text(const Hardware& hardware) {
  const std::optional<double> price = hardware.price_per_hour();
  return hardware_text(hardware) + (price ? fmt::format(", {} an hour", dollars(*price)) : "");
}

std::string time_label(LimitedTime metric) {
  if (metric == step_time) return "step time";
  return fmt::format("{} ({})", is_tpot(metric) ? "time per output token" : "time to first token",
                     split(limited_time_names.at(metric), '_').back());
}

std::string spelt_out(std::string text) {
  for (LimitedTime metric = 0; metric < limited_time_names.size(); ++metric)
    boost::replace_all(text, limited_time_names.at(metric), time_label(metric));
  return text;
}

std::string deployment_text(const Scenario& scenario) {
  const ModelStep& step = model_step(scenario);
  if (!step.serving)
    return fmt::format("The step runs on {}{}.", hardware_text(hardware_of(scenario)), degrees_text(step.parallel));
  const std::vector<PoolSpec>& pools = step.serving->pools;
  if (pools.size() == 1) return fmt::format("It is {}.", pool_text(pools[0]));
  return fmt::format("Prompts are read (prefill) by {}. Answers are written (decode) by {}.", pool_text(pools[0]),
                     pool_text(pools[1]));
}

std::string settings_text(const Combination& settings) {
  Words parts;
  for (const auto& [key, value] : settings) {
    Words steps = split(key, '.');
    std::erase_if(steps, [&, last = steps.back()](const std::string& step) {
      return step != last &&
             (step == "cluster" || step == "workload" || step == "parallel" || step == "pools" || step == "requests");
    });
    const Node* name = &value;
    if (steps.back() == "device") {
      steps.pop_back();
      for (const std::string_view label : {"extends", "name"})
        if (value.find(label)) name = value.find(label);
    }
    if (name->text != "true") steps.push_back(name->is_scalar() ? name->text : to_inline(*name));
    parts.push_back(join(steps, " "));
  }
  return parts.empty() ? "as written" : join(parts);
}

std::string layout_text(Combination settings) {
  std::erase_if(settings, [](const Setting& setting) {
    return setting.key == "cluster.devices" || setting.key.ends_with(".device") ||
           setting.key == "workload.requests.count";
  });
  // A pool is named once, before all its settings.
  Words parts;
  for (const std::string pool : {"prefill", "decode"}) {
    const std::string start = fmt::format("workload.pools.{}.", pool);
    Combination own;
    for (const Setting& setting : settings)
      if (setting.key.starts_with(start)) own.push_back({setting.key.substr(start.size()), setting.value});
    std::erase_if(settings, [&](const Setting& setting) { return setting.key.starts_with(start); });
    if (!own.empty()) parts.push_back(fmt::format("{} {}", pool, settings_text(own)));
  }
  if (parts.empty() || !settings.empty()) parts.push_back(settings_text(settings));
  return join(parts, "; ");
}

std::vector<std::pair<std::string, std::string>> terms_in(std::string_view text) {
  std::string spaced = " " + std::string(text) + " ";
  for (const char* joint : {"ttft_", "tpot_"}) boost::replace_all(spaced, joint, std::string(joint, 4) + " ");
  std::ranges::replace_if(
      spaced, [](char c) { return std::string_view("(),.:;\n").find(c) != std::string_view::npos; }, ' ');
  std::vector<std::pair<std::string, std::string>> found;
  for (const auto& [term, meaning] : plan_terms)
    if (spaced.find(fmt::format(" {} ", term)) != std::string::npos) found.emplace_back(term, meaning);
  return found;
}

}  // namespace streamsim
