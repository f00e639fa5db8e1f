#pragma once

// The kind of an operator and the keys that size it, as a graph and a table of measurements both write them.
#include "config/fields.h"
#include "core/text.h"
#include "graph/kinds.h"

namespace streamsim {

namespace keys {
extern const Section sizes, work;  // each kind of operator takes those that KindInfo::keys names
}

OpKind read_kind(const Node& node, const Words& new_kinds = {});
Attributes read_attributes(const Fields& given, Family family);
Sizes read_work(const Fields& fields, DType dtype);  // empty where no work key is given
Routing read_routing(const Node& node);
std::string to_text(const Routing& routing);

}  // namespace streamsim
