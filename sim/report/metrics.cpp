#include "report/metrics.h"

#include <nlohmann/json.hpp>

#include "report/json/json.h"

namespace streamsim {
namespace {

void add_metrics(const nlohmann::json& parent, const std::string& prefix, Metrics& metrics) {
  for (const auto& item : parent.items()) {
    if (item.value().is_structured()) add_metrics(item.value(), prefix + item.key() + ".", metrics);
    if (item.value().is_number()) metrics.emplace(prefix + item.key(), item.value().get<double>());
  }
}

}  // namespace

Metrics metrics_of(const Scenario& scenario, const Result& result) {
  Metrics metrics;
  add_metrics(nlohmann::json::parse(json_report(scenario, result, Detail::summary)), "", metrics);
  return metrics;
}

}  // namespace streamsim
