// Which station drives which device.

#ifndef PRAGMATUNE_CLUSTER_SEATS_H
#define PRAGMATUNE_CLUSTER_SEATS_H

#include "runtime/cluster/Fleet.h"

namespace pragmatune {

/// One for each device of this machine that `--device` names.
std::vector<Seat> localSeats(const std::string &Choice, Language Dialect);

/// One for each rank, from their answers to a survey. A rank takes the device
/// that has its place among the ranks of its machine.
std::vector<Seat> rankSeats(const std::vector<Notice> &Surveys);

} // namespace pragmatune

#endif
