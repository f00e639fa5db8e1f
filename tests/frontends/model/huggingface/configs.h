#pragma once

#include "frontends/model/spec/read_model.h"
#include "scenario/loading.h"

namespace streamsim::loading {

inline const std::string widths = R"("num_hidden_layers": 4, "hidden_size": 2048, "num_attention_heads": 32,
  "intermediate_size": 512, "vocab_size": 1000, "torch_dtype": "float16", "limit": [0.0, Infinity])";

inline ModelSpec from_config(const std::string& type, const std::string& more = "",
                             const std::string& common = widths) {
  const Folder folder;
  folder.write("tiny/config.json", R"({"model_type": ")" + type + "\", " + common + more + "}");
  return load_model(folder.path("tiny"));
}

inline const std::string moe_keys = R"(, "num_local_experts": 8, "num_experts_per_tok": 2)";

}  // namespace streamsim::loading
