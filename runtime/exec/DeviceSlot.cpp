#include "runtime/exec/DeviceSlot.h"

#include "runtime/support/Process.h"

#include <algorithm>

namespace pragmatune {

std::size_t DeviceSlot::jobs() const {
  constexpr std::size_t MostJobs = 256;
  if (Jobs)
    return std::min(*Jobs, MostJobs);
  // On the CPU every worker holds the arguments, and a copy of those that are
  // both read and written. Inputs and answers are there once for all.
  constexpr double CompilerBytes = 0x1p28, Copies = 3;
  const double Each = CompilerBytes + (Target.IsCpu ? Copies * Footprint : 0);
  const double Spare = static_cast<double>(physicalMemory()) / 2;
  return static_cast<std::size_t>(
      std::max(1.0, std::min<double>(usableCores(), Spare / Each) / Sharers));
}

} // namespace pragmatune
