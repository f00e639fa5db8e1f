#pragma once

#include <optional>
#include <string>

#include "cli/arguments.h"
#include "scenario/document.h"

// What the flags that several commands share come to. Bad values throw InputError.
namespace streamsim {

Request request_of(const Arguments& arguments);
int jobs_of(const Arguments& arguments);
std::optional<std::string> output_path(const Arguments& arguments, std::string_view flag);

void refuse_to_overwrite_inputs(const Document& document, const std::optional<std::string>& output);

}  // namespace streamsim
