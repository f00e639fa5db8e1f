#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "core/text.h"
#include "frontends/model/spec/model_step.h"
#include "scenario/document.h"

namespace streamsim::loading {

inline const std::string clean = R"(name: small
cluster:
  device: h100-sxm
model: qwen3-32b
workload:
  phase: prefill
  batch: 2
  tokens: 1000
parallel:
  tp: 8
)";

inline std::string changed(const std::string& old, const std::string& replacement, std::string text = clean) {
  return text.replace(text.find(old), old.size(), replacement);
}

inline Scenario load(const std::string& text, const Words& settings = {}) {
  return Document::from_text(text, settings).scenario();
}

inline ModelStep step_of(const std::string& text, const Words& settings = {}) {
  return model_step(load(text, settings));
}

// A letter for each layer: the first of its mixer's name, but 'r' for linear, 'p' for compressed and '-' for none.
inline std::string mixers_of(const ModelSpec& model) {
  std::string letters;
  for (const int kind : model.layers)
    letters += std::string_view("fsclrmp-").at(static_cast<std::size_t>(model.kinds[kind].mixer));
  return letters;
}

inline std::string feed_forwards_of(const ModelSpec& model) {
  std::string letters;
  for (const int kind : model.layers)
    letters += std::string_view("de-").at(static_cast<std::size_t>(model.kinds[kind].feed_forward));
  return letters;
}

// The first line of the report: the quoted source below it would match anything.
template <class Action>
std::string refusal_of(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return split(error.what(), '\n').front();
  }
  return "accepted";
}

inline std::string refusal(const std::string& text, const Words& settings = {}) {
  return refusal_of([&] { load(text, settings); });
}

template <class... Parts>
auto says(const Parts&... parts) {
  return ::testing::AllOf(::testing::HasSubstr("error: "), ::testing::HasSubstr(parts)...);
}

// A temporary folder of input files.
class Folder {
 public:
  Folder() {
    if (!mkdtemp(path_.data())) throw std::runtime_error("cannot make " + path_);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string path(const std::string& name) const { return path_ + "/" + name; }

  std::string write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    std::ofstream(path(name), std::ios::binary) << text;
    return path(name);
  }

 private:
  std::string path_ = ::testing::TempDir() + "streamsim-XXXXXX";
};

}  // namespace streamsim::loading
