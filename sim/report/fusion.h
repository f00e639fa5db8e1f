#pragma once

#include <string>

#include "report/views.h"

namespace streamsim {

// What fusion did on the rank that ends last, and why it did no more. All are empty under `fusion: none`.
std::string fusion_section(const Result& result, Detail detail);
Page::Section fusion_page_section(const Result& result);

}  // namespace streamsim
