#pragma once

// What reports say of a replay: how it compares with what the trace measured, and where its dependencies came from.

#include <string>
#include <vector>

#include "frontends/replay/replay_facts.h"
#include "frontends/replay/replay_spec.h"
#include "frontends/summary.h"

namespace streamsim {

class ReplaySummary : public Summary {
 public:
  ReplaySummary(const Setup& setup, ReplaySpec spec, ReplayFacts facts);

  const ReplayFacts& facts() const { return facts_; }
  const RecordedCollective* collective_of(TaskId task) const;  // null where the trace describes none

  Outline outline() const override;
  Facts describe(const Setup& setup, const Result& result) const override;
  void add_metrics(const Setup& setup, const Result& result, Metrics& metrics) const override;
  std::vector<Page::Section> sections(const Setup& setup, const Sides& sides) const override;
  std::string answer(const Result& result) const override;
  std::string answer(const Comparison& comparison) const override;
  std::string verdict(const Comparison& comparison) const override;
  std::string explanation(const Setup& setup, const Comparison& comparison) const override;

 private:
  std::string extent() const;  // "the trace's 3 steps"

  ReplaySpec spec_;
  ReplayFacts facts_;
  Words what_ifs_;  // how the scenario departs from the recording, but for its streams
};

}  // namespace streamsim
