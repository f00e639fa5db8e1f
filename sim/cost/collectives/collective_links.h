#pragma once

// What all transports share: the links that a group can use, and what a transfer takes of its device.

#include <array>

#include "cost/kernel_model.h"

namespace streamsim {

using ByTier = std::array<double, limits::tiers>;

// The largest host: a switch that joins more devices than this joins several hosts.
constexpr int ranks_in_a_host = 8;

// Bytes a second that a rank can send to the rest of its group on one tier, by the data sheet.
double link_rate(const Query& query, std::size_t tier);

// The SMs that the transfer may hold: those that the rewriting gives it, or else `usual`.
double allowed_sms(const Query& query, double usual);

// The seconds for NCCL to send on a tier what would take `busy` at its full rate, with the SMs that it is allowed.
double fed_by_sms(const Query& query, std::size_t tier, double busy);

// How many times slower the first tier is for this group than for a pair. `nccl` is a fit of collective_model.
double host_crowding(const Footprint& group, const Fit& fit);

// The rate of the first tier for a transport other than NCCL. Where NCCL falls short of what it
// reaches on a typical one, as over PCIe, the links are at fault and any transport would.
double rate_in_node(const Query& query);

// What a transport needs besides the links.
struct TransportLoad {
  double sms = 0;
  double memory_bytes = 0;
  double interference = 1;  // for each byte of memory traffic, against NCCL
};

// The bound and demand of a transfer that lasts `total` seconds and keeps each tier `busy` for part of them.
Estimate transfer_estimate(const Query& query, double total, const ByTier& busy, const TransportLoad& load);
Estimate transfer_estimate(const Query& query, double total, const ByTier& busy);  // with NCCL's load

}  // namespace streamsim
