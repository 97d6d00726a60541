// One configuration for several devices and sizes: the best so far, and what
// has still to be timed where before that choice is settled.

#ifndef PRAGMATUNE_RUNTIME_STORE_PORTABILITY_H
#define PRAGMATUNE_RUNTIME_STORE_PORTABILITY_H

#include "runtime/store/TunedFile.h"

#include <set>

namespace pragmatune {

/// How close Objective comes to Best: 1 where they are equal, and towards 0 as
/// it gets worse.
double efficiency(double Objective, double Best, bool Maximize);

/// The harmonic mean over devices of the geometric mean over each one's sizes.
/// Devices numbers the device of each efficiency, from 0 and without gaps.
double portabilityScore(const std::vector<double> &Efficiencies,
                        const std::vector<std::size_t> &Devices);

struct PortableConfig {
  Config Values;
  double Score = 0;
};

/// Among those that were verified in all of Results, which are of one kernel.
std::optional<PortableConfig>
mostPortable(const std::vector<TunedResult> &Results);

/// What the finals on Device should time too: those of other devices that may
/// be the most portable.
std::vector<Config> contenders(const std::vector<TunedResult> &Results,
                               const std::string &Device);

/// The devices that have not tried a contender that may yet beat mostPortable.
std::set<std::string> unsettledDevices(const std::vector<TunedResult> &Results);

/// Those of Results that are current for P, without the `cpu` device's.
std::vector<TunedResult>
currentResults(const Plan &P, const std::vector<TunedResult> &Results);

} // namespace pragmatune

#endif
