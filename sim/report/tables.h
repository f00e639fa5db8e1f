#pragma once

#include <string>

#include "report/html/page.h"
#include "scenario/result.h"

// Tables that the text and the page both show.
namespace streamsim {

Page::Cell cell_of(Time time);
std::string as_text(const Page::Table& table);

Page::Table candidates_table(const Result& result, Time single);

}  // namespace streamsim
