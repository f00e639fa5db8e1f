#pragma once

#include <string>

#include "frontends/model/spec/model.h"
#include "frontends/model/spec/software.h"
#include "graph/kinds.h"
#include "hardware/device.h"

// What `list` and `show` print.
namespace streamsim {

std::string list_devices();
std::string list_models();
std::string list_software();
std::string list_operators();

std::string show(const Device& device);
std::string show(const ModelSpec& model);
std::string show(const Software& software);
std::string show(const KindInfo& kind);

}  // namespace streamsim
