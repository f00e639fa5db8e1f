#pragma once

#include <string>

#include "core/page.h"
#include "frontends/result.h"

// Tables that the text and the page both show.
namespace streamsim {

std::string as_text(const Page::Table& table);

std::string as_text(const Page::Section& part);  // its table, its listing and its paragraph
Page::Table candidates_table(const Result& result, Time single);

}  // namespace streamsim
