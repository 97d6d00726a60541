#include "runtime/measure/Statistics.h"

#include <algorithm>
#include <cmath>

namespace pragmatune {

Estimate estimateMedian(std::vector<double> Samples, double Risk) {
  std::ranges::sort(Samples);
  const std::size_t Count = Samples.size();
  // The number of samples below the true median is binomial.
  std::size_t Rank = 0;
  long double Chance = std::pow(0.5L, Count), Tail = Chance;
  while (Rank + 1 < Count / 2) {
    Chance *= static_cast<long double>(Count - Rank) / (Rank + 1);
    Tail += Chance;
    if (Tail > Risk)
      break;
    ++Rank;
  }
  return {(Samples[(Count - 1) / 2] + Samples[Count / 2]) / 2, Samples[Rank],
          Samples[Count - 1 - Rank]};
}

bool enoughSamples(std::size_t Count, double Risk) {
  return std::pow(0.5, Count) <= Risk;
}

} // namespace pragmatune
