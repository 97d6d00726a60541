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
  /// There are results for the target, but only for other code or other flags.
  /// From is then Defaults.
  bool Stale = false;
  /// Which results were used, or why none was, as in "the results of NVIDIA
  /// H100" or "the source's defaults, since it has no results".
  std::string Reason;
  /// The results in which Values was verified.
  std::vector<TunedResult> Used;
};

/// Results may hold other kernels' too. Target is a device's name, an
/// architecture or "portable". With "", the results must hold one device at
/// most, or Error is thrown. With IsEligible, only the configurations that it
/// accepts can be chosen.
Choice choose(const Plan &P, const std::vector<TunedResult> &Results,
              const std::string &Target,
              const std::function<bool(const Config &)> &IsEligible = nullptr);

/// Returns the defaults of P with those of Tuned in their place, each converted
/// to the kind of its default, or nothing where that would change a value.
std::optional<Config> completed(const Plan &P, const Config &Tuned);

/// Without a suffix, as in "sm_90" for "sm_90a".
std::string_view baseArchitecture(std::string_view Name);

} // namespace pragmatune

#endif
