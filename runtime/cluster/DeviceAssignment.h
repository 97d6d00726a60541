// Decides which DeviceThread drives which device.

#ifndef PRAGMATUNE_RUNTIME_CLUSTER_DEVICEASSIGNMENT_H
#define PRAGMATUNE_RUNTIME_CLUSTER_DEVICEASSIGNMENT_H

#include "runtime/cluster/Messages.h"

namespace pragmatune {

/// A device, and the number under which the MessageRouter reaches it.
struct DeviceAssignment {
  std::size_t Number = 0;
  /// As in "cuda:1", or "rank 5 (cuda:1 on node7)".
  std::string Name;
  DeviceSlot Slot;
};

/// Returns one for each device of this machine that `--device` names.
std::vector<DeviceAssignment> assignLocalDevices(const std::string &Choice,
                                                 Language Dialect);

/// Returns one for each rank, from their replies to a survey. The nth rank of a
/// machine takes its nth device.
std::vector<DeviceAssignment>
assignRankDevices(const std::vector<DeviceReply> &Surveys);

} // namespace pragmatune

#endif
