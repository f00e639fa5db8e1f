#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "core/units.h"
#include "graph/kinds.h"

namespace streamsim {

struct NcclRow {
  OpKind kind;
  int ranks;
  int nodes;  // hosts, by their names
  Bytes bytes;
  Time time;  // out of place
  Location where;
};

struct NcclLog {
  std::vector<NcclRow> rows;   // may be empty
  std::set<std::string> gpus;  // as the rank lines of those rows' runs name them
  Words notes;                 // "FILE:LINE: skipped ...", for all that was left out
};

bool looks_like_nccl_log(std::string_view text);

// Reads the unedited output of any number of nccl-tests runs. `op` serves the runs that do not name their operation.
NcclLog read_nccl_log(const std::shared_ptr<const Source>& source, std::optional<OpKind> op);

}  // namespace streamsim
