// Finds the linear layers that a checkpoint's patterns name.
#pragma once

#include <map>
#include <vector>

#include "frontends/model/huggingface/quantization/scheme.h"
#include "frontends/model/huggingface/translation.h"

namespace streamsim {

struct ModuleFormats {
  std::vector<std::map<Module, Format>> layers;  // of every module that each has
  Format head;
  Words unplaced;  // patterns that name no linear layer that we know, nor anything that is always wide
};

ModuleFormats formats_by_module(const Scheme& scheme, const ModelSpec& model, const ModuleNames& names);

}  // namespace streamsim
