#pragma once

#include <array>

#include "cost/kernel_model.h"

namespace streamsim {

using ByTier = std::array<double, limits::tiers>;

// The largest host: a switch that joins more devices than this joins several hosts.
constexpr int ranks_in_a_host = 8;

// Bytes a second that a rank can send to the rest of its group on one tier, by the data sheet.
double link_rate(const Query& query, std::size_t tier);

// The seconds to send on a tier what would take `busy` at its full rate, with the SMs that the collective is allowed.
double fed_by_sms(const Query& query, std::size_t tier, double busy);

// How many times slower the first tier is for this group than for a pair. `nccl` is a fit of collective_model.
double host_crowding(const Footprint& group, const Fit& nccl);

// The bound and demand of a transfer that lasts `total` seconds and keeps each tier `busy` for part of them.
Estimate transfer_estimate(const Query& query, double total, const ByTier& busy);

}  // namespace streamsim
