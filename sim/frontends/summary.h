#pragma once

// What a frontend says of its result. Reports ask these questions and render the answers, so none of them needs to know
// which source it shows. The defaults suit a step of kernels on streams.

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/metrics.h"
#include "core/page.h"
#include "frontends/result.h"

namespace streamsim {

enum class Detail : std::uint8_t { summary, every_operator };

// A result among those that a report shows together. The label is empty where it is alone.
struct Side {
  std::string_view label;
  const Result* result;

  std::string titled(std::string_view title) const;  // "Stages", or "Stages: Persistent kernel"
};
using Sides = std::vector<Side>;

Sides sides_of(const Result& result);
Sides sides_of(const Comparison& comparison);

using Facts = std::vector<std::pair<std::string, std::string>>;  // "Cluster", "8 x h100-sxm"

class Summary {
 public:
  // Which of the common parts of a report suit this source.
  struct Outline {
    Words headline{"makespan_s"};  // the keys of the metrics that come first
    std::string_view single = "Single-stream";
    std::string_view multi = "Multi-stream";
    std::string_view repeat = "repeat";  // what it calls a block that runs again and again
    bool shows_kernels = true;           // the breakdown, the operators, their roofline and the streams
    bool shows_memory = true;
    bool lists_critical_path = true;
    bool has_recording = false;  // then the text opens with the answer, and reports say what is simulated
  };

  virtual ~Summary() = default;

  virtual Outline outline() const { return {}; }

  // What was simulated.
  virtual Facts describe(const Setup& setup, const Result& result) const = 0;

  // Adds its own to the metrics of every step, and may label those in its own words.
  virtual void add_metrics(const Setup& /*setup*/, const Result& /*result*/, Metrics& /*metrics*/) const {}

  // Tables and pictures of its own, for the text and the page alike.
  virtual std::vector<Page::Section> sections(const Setup& /*setup*/, const Sides& /*sides*/) const { return {}; }

  // What a page calls a rank.
  virtual std::string name_of_rank(Rank rank) const;

  // One sentence, with no full stop.
  virtual std::string answer(const Result& result) const;
  virtual std::string answer(const Comparison& comparison) const;
  virtual std::string verdict(const Comparison& comparison) const;  // "Speedup 1.2x: ..."

  // Sentences that go with the headline: how a figure is defined, why the sides differ, and what would fit.
  virtual std::string footnote(const Setup& /*setup*/, const Result& /*result*/) const { return {}; }
  virtual std::string explanation(const Setup& setup, const Comparison& comparison) const = 0;
  virtual std::string remedy_for_memory() const { return {}; }

 protected:
  // The rows on the cluster and the timing. `layout` follows the devices.
  static Facts describe_setup(const Setup& setup, const Result& result, std::string_view layout = "");

  // "<with> takes 3 ms, against 4 ms <without>: a speedup of 1.333x"
  static std::string against(const Comparison& comparison, std::string_view with, std::string_view without);
};

Metrics metrics_of(const Setup& setup, const Result& result, Detail detail);

// Memory as stacked bars, which have the same parts wherever a page shows them.
Page::Bars memory_bars(Bytes capacity);
Page::Bar memory_bar(std::string name, const MemoryUse& use);

// For the frontends that have a cluster of their own to describe.
Facts describe_cluster(const Setup& setup, const Resources& resources, std::string devices);
Facts describe_stragglers(const Cluster& cluster);  // none or one

}  // namespace streamsim
