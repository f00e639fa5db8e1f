#pragma once

// Turns a schedule into a program, by adding the records and waits that its dependencies need.
//
// If b and c both read a, with a on stream 0 and then b and c on stream 1, stream 1 waits once, before b. Its own order
// covers c.

#include "schedule/problem.h"

namespace streamsim {

// The program with the fewest events that keeps every dependency: one wait for each edge between streams that is
// left when the dependencies and the streams' own orders are reduced transitively.
Program synchronise(const Job& job, const Schedule& schedule);

}  // namespace streamsim
