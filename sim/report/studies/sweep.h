#pragma once

// The reports of `sweep`.
#include <optional>
#include <string>
#include <string_view>

#include "report/studies/sweep_settings.h"
#include "report/views.h"
#include "study/sweep/sweep.h"

namespace streamsim {

std::string sweep_table(const Sweep& sweep);

// The sweep must have been run with describe_point.
std::string sweep_json(const Sweep& sweep);
Describe describe_point(Detail detail);
std::string as_a_point(const std::string& json);  // indented to the depth at which sweep_json puts a result

// The lines of the CSV. `id` tells this sweep's rows from those of any other.
std::string sweep_header(const SweepSettings& settings);
std::string sweep_row(const SweepSettings& settings, const SweepPoint& point, const std::string& id);

// For resuming. Nothing where the row is damaged, or is another sweep's.
std::optional<SweepPoint> read_sweep_row(const SweepSettings& settings, std::string_view row, const std::string& id);

// What the table and the page share.
std::vector<std::size_t> columns_to_show(const Sweep& sweep);
std::string figure_text(std::size_t column, std::optional<double> figure);
std::string cause_text(const Diagnostic& error);

}  // namespace streamsim
