#pragma once

#include <string>

#include "report/text/figures.h"

// The parts of a text report that only a training step has.
namespace streamsim {

// The bubble, and the days and price of the token budget.
void add_training_figures(Figures& figures, const ModelStep& step, const Result& first);

// A row for each kind of rank group that has any.
void add_exposed_groups(Figures& figures, const Sides& sides);

std::string mfu_formula(const Scenario& scenario, const Result& result);

std::string stage_memory(const Side& side);  // a section, where there is a pipeline

}  // namespace streamsim
