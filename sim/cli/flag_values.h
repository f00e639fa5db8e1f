#pragma once

#include <functional>
#include <string>

#include "cli/arguments.h"
#include "report/html/page.h"
#include "scenario/document.h"

// What the flags that several commands share come to. Bad values throw InputError.
namespace streamsim {

Request request_of(const Arguments& arguments);
int jobs_of(const Arguments& arguments);

// The scenario that the arguments name, once it is known that no output would overwrite a file that it reads.
Document document_of(const Arguments& arguments);

Words output_paths(const Arguments& arguments);  // of --chakra, those that exist already
void check_outputs(const Arguments& arguments);  // against each other, and the inputs on the command line
void refuse_to_overwrite_inputs(const Document& document, const Arguments& arguments);

// These make their content only where its flag is given. The page gets the scenario's name and text.
void write_output(const Arguments& arguments, std::string_view flag, const std::function<std::string()>& make);
void write_page(const Arguments& arguments, const Document& document, const std::function<Page()>& make);

}  // namespace streamsim
