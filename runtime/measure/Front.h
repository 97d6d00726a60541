#ifndef PRAGMATUNE_RUNTIME_MEASURE_FRONT_H
#define PRAGMATUNE_RUNTIME_MEASURE_FRONT_H

#include "runtime/measure/Measurement.h"

#include <span>
#include <vector>

namespace pragmatune {

/// The positions of the results that no other beats in both time and energy,
/// the fastest first. Empty where none has an energy.
std::vector<std::size_t> frontOf(std::span<const Measurement> Results);

} // namespace pragmatune

#endif
