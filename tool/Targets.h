// Analyses a source again for the device that it is meant for, where its `#if`
// branches may follow the device, the compiler or the toolkit.

#ifndef PRAGMATUNE_TOOL_TARGETS_H
#define PRAGMATUNE_TOOL_TARGETS_H

#include "runtime/tune/Task.h"
#include "tool/SourceOptions.h"

namespace pragmatune {

/// Returns the target that has this machine's toolkits, and no one device.
ParseTarget installedTarget();
/// Compiler is the value of `--compiler`.
ParseTarget targetOf(const DeviceInfo &Device,
                     const std::string &Compiler = "");

/// Returns the architecture that `--target` names, or else the devices whose
/// results it chooses, from Files if there are any.
std::vector<ParseTarget>
targetsOfResults(const Analysis &Source, const std::string &Target,
                 const std::vector<std::string> &Files);

/// Returns the analysis for Target, with the fingerprints of Usual. Seen, if
/// there is one, is replaced by its review. Throws Diagnosed after errors.
Analysis analyzeFor(const SourceOptions &Source, const Analysis &Usual,
                    const ParseTarget &Target, Review *Seen = nullptr);

/// Returns what gives `tune` and `check` the plans of each device. Source and
/// Usual must outlive it, and need their values only when it is called.
PlanAdapter planAdapter(const SourceOptions &Source, const Analysis &Usual,
                        const RunOptions &Run);

/// Returns the analysis in which to bake the results that `--target` chooses,
/// from ResultFiles if there are any. Its sites are those of their devices.
Analysis analyzeForResults(const SourceOptions &Source, Analysis Usual,
                           const std::string &Target, Review &Seen,
                           const std::vector<std::string> &ResultFiles = {});

} // namespace pragmatune

#endif
