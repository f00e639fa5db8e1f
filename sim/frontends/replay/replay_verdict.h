#pragma once

// How reports put what the trace itself says: the verdict, the host's operators behind it, and the profiler's steps.

#include <string>
#include <vector>

#include "core/metrics.h"
#include "core/page.h"
#include "frontends/replay/replay_facts.h"

namespace streamsim {

std::string bound_in_words(const Diagnosis& diagnosis);  // "bound by the host"
std::string shares_in_words(
    const Diagnosis& diagnosis);  // "the GPU of rank 0 waits for the host 70.0% of the time, ..."

std::vector<Metric> measured_metrics(const ReplayFacts& facts);
std::vector<Metric> verdict_metrics(const Diagnosis& diagnosis);
std::vector<Page::Section> recorded_sections(const ReplayFacts& facts);

}  // namespace streamsim
