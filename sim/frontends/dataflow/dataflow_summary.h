#pragma once

// What reports say of a dataflow program: its lanes and stages, in place of kernels and streams.

#include <string>
#include <vector>

#include "frontends/dataflow/lane_use.h"
#include "frontends/summary.h"

namespace streamsim {

class DataflowSummary : public Summary {
 public:
  DataflowSummary(const DataflowSpec& program, LaneUse use);

  const LaneUse& lanes() const { return use_; }

  Outline outline() const override;
  Facts describe(const Setup& setup, const Result& result) const override;
  void add_metrics(const Setup& setup, const Result& result, Metrics& metrics) const override;
  std::vector<Page::Section> sections(const Setup& setup, const Sides& sides) const override;
  std::string answer(const Result& result) const override;
  std::string answer(const Comparison& comparison) const override;
  std::string verdict(const Comparison& comparison) const override;
  std::string explanation(const Setup& /*setup*/, const Comparison& /*comparison*/) const override { return {}; }

 private:
  LaneUse use_;
  std::string description_;
};

inline const LaneUse& lanes_of(const Result& result) {
  return dynamic_cast<const DataflowSummary&>(*result.summary).lanes();
}

}  // namespace streamsim
