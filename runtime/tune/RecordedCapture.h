// Gives the bytes that `record` captured the types of a launch description.

#ifndef PRAGMATUNE_RUNTIME_TUNE_RECORDEDCAPTURE_H
#define PRAGMATUNE_RUNTIME_TUNE_RECORDEDCAPTURE_H

#include "runtime/plan/RecordedLaunch.h"
#include "runtime/tune/Capture.h"

namespace pragmatune {

/// The files beside an argument's own, with what precedes a pointer into the
/// middle of an allocation, have this extension.
constexpr const char *PrecedingExtension = ".before";

/// Returns a folder of typed files for each size at which one of All fits the
/// launch of Whole at Index. The folders last as long as the process.
std::vector<CapturedLaunch> bindRecorded(std::span<const RecordedLaunch> All,
                                         const Plan &Whole, std::size_t Index,
                                         const DeviceInfo &Target);

} // namespace pragmatune

#endif
