#include "runtime/measure/Front.h"

#include <algorithm>

namespace pragmatune {

std::vector<std::size_t> frontOf(std::span<const Measurement> Results) {
  std::vector<std::size_t> Measured, Front;
  for (std::size_t I = 0; I < Results.size(); ++I)
    if (Results[I].ok() && Results[I].EnergyJ)
      Measured.push_back(I);
  std::ranges::stable_sort(Measured, {}, [&](std::size_t I) {
    return std::pair(Results[I].TimeMs.Median, *Results[I].EnergyJ);
  });
  for (const std::size_t I : Measured)
    if (Front.empty() || Results[I].EnergyJ < Results[Front.back()].EnergyJ)
      Front.push_back(I);
  return Front;
}

} // namespace pragmatune
