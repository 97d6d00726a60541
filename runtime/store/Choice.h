// Chooses the one configuration to bake for a target.

#ifndef PRAGMATUNE_RUNTIME_STORE_CHOICE_H
#define PRAGMATUNE_RUNTIME_STORE_CHOICE_H

#include "runtime/store/TunedFile.h"

namespace pragmatune {

struct Choice {
  enum class Basis { Device, Architecture, Portable, Defaults };
  Basis From = Basis::Defaults;
  /// A value for each parameter. It may lie outside today's space.
  Config Values;
  /// There are results for the target, but the kernel has changed since. From
  /// is then Defaults.
  bool Stale = false;
  /// Which results were used, or why none was, as in "the results of NVIDIA
  /// H100" or "the source's defaults, since it has no results".
  std::string Reason;
  /// The results in which Values was verified.
  std::vector<TunedResult> Used;
};

/// Results may hold other kernels' too. Target is a device's name, an
/// architecture or "portable". With "", the results must hold one device at
/// most, or Error is thrown.
Choice choose(const Plan &P, const std::vector<TunedResult> &Results,
              const std::string &Target);

/// Without a suffix, as in "sm_90" for "sm_90a".
std::string_view baseArchitecture(std::string_view Name);

} // namespace pragmatune

#endif
