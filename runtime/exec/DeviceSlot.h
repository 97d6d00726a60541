// What a DeviceExecutor needs to know to size its pool of workers.

#ifndef PRAGMATUNE_RUNTIME_EXEC_DEVICESLOT_H
#define PRAGMATUNE_RUNTIME_EXEC_DEVICESLOT_H

#include "runtime/plan/DeviceInfo.h"

#include <cstddef>
#include <optional>

namespace pragmatune {

/// One device, and the share of its host that its workers may use.
struct DeviceSlot {
  DeviceInfo Target;
  /// The value of `--jobs`.
  std::optional<std::size_t> Jobs;
  /// The bytes of a kernel's arguments.
  double Footprint = 0;
  /// How many devices draw on the same cores and memory.
  std::size_t Sharers = 1;
  /// Of several devices, only one prints the warnings that all would have.
  bool PrintsWarnings = true;
  /// The plan is of a whole program.
  bool RunsProgram = false;

  /// Returns how many workers compile at once: Jobs, or else as many as the
  /// cores and the memory allow.
  std::size_t jobs() const;
};

} // namespace pragmatune

#endif
