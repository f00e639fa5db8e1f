#pragma once

// The options of plans and frontiers in words, for readers who do not know the scenario's keys.
#include <string>
#include <utility>

#include "study/plan/option.h"

namespace streamsim {

std::string device_label(const std::string& name);    // "H100" for h100-sxm; a name of the user's stays as it is
std::string hardware_text(const Hardware& hardware);  // "6 H100s"
std::string cost_text(const Hardware& hardware);      // "6 H100s, $15.00 an hour"

std::string time_label(LimitedTime metric);  // "time to first token (p99)"
std::string spelt_out(std::string text);     // with those labels for the limits' keys

std::string deployment_text(const Scenario& scenario);  // its replicas and their layout, as sentences

std::string settings_text(const Combination& settings);  // "h100-sxm, tp 4, replicas 2"
std::string layout_text(Combination settings);           // the same, for places that give the devices already

// Each short term that the text has, with its meaning.
std::vector<std::pair<std::string, std::string>> terms_in(std::string_view text);

}  // namespace streamsim
