// The names in an objective or a metric that get their values from measuring.

#ifndef PRAGMATUNE_RUNTIME_PLAN_MEASUREDNAMES_H
#define PRAGMATUNE_RUNTIME_PLAN_MEASUREDNAMES_H

#include <algorithm>
#include <array>
#include <string_view>

namespace pragmatune {

constexpr std::array<std::string_view, 3> MeasuredNames{"time_ms", "energy_j",
                                                        "power_w"};

inline bool isMeasuredName(std::string_view Name) {
  return std::ranges::count(MeasuredNames, Name) > 0;
}

} // namespace pragmatune

#endif
