#pragma once

#include <memory>

#include "config/keys.h"
#include "config/syntax/node.h"
#include "scenario/scenario.h"

namespace streamsim {

namespace keys {
extern const Section scenario;  // the common keys, and those of each frontend
}

// Picks the frontend that the document's keys ask for, and lets it read them. Its presets and bases are loaded already.
Scenario read_scenario(const Node& root, std::shared_ptr<const Registry> registry);

}  // namespace streamsim
