#pragma once

#include "report/views.h"

// The sections of a page that sum the operators of one rank over layers and batch parts.
namespace streamsim {

Page::Section roofline_section(const Device& device, const Sides& sides, Rank rank);  // no plot where no work is known
Page::Section operators_section(const Sides& sides, Rank rank);

}  // namespace streamsim
