#pragma once

// What reports say of a model's step: tokens a second, MFU, the largest batch, and in training the pipeline's stages.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "frontends/model/model_facts.h"
#include "frontends/model/spec/model_step.h"
#include "frontends/summary.h"

namespace streamsim {

struct Throughput {
  double tokens_per_s = 0;  // of the whole cluster
  double mfu = 0;           // the model's matrix arithmetic over the cluster's peak
};

struct TrainingFacts {
  Time bubble;                 // idle on the busiest rank of a pipeline
  double model_flops = 0;      // of a step: three times the forward pass's matrix work
  std::optional<double> days;  // for the token budget
  std::optional<double> price;
  std::vector<MemoryUse> stages;  // the fullest rank of each
  std::vector<Time> idle;         // by simulated rank, in a pipeline
};

class ModelSummary : public Summary {
 public:
  ModelSummary(const Setup& setup, ModelStep simulated, const Result& result, const RunOptions& options);

  Outline outline() const override;
  Facts describe(const Setup& setup, const Result& result) const override;
  void add_metrics(const Setup& setup, const Result& result, Metrics& metrics) const override;
  std::vector<Page::Section> sections(const Setup& setup, const Sides& sides) const override;
  std::string name_of_rank(Rank rank) const override;
  std::string footnote(const Setup& setup, const Result& result) const override;
  std::string explanation(const Setup& setup, const Comparison& comparison) const override;
  std::string remedy_for_memory() const override;

  ModelStep step;
  ModelFacts model;
  std::optional<Throughput> throughput;       // the rest is for a whole model, not for one layer
  std::optional<std::int64_t> largest_batch;  // of inference, for the whole cluster; 0 where none fits
  std::optional<TrainingFacts> training;
};

inline const ModelSummary& model_summary(const Result& result) {
  return dynamic_cast<const ModelSummary&>(*result.summary);
}

std::vector<Metric> model_metrics(const ModelFacts& model);

}  // namespace streamsim
