#include "runtime/online/OverheadBudget.h"

#include "runtime/measure/Statistics.h"

#include <algorithm>

namespace pragmatune {

double OverheadBudget::reserve(double Now, double Cost, double Share) {
  // A quiet hour must not be followed by minutes of nothing but tuning.
  constexpr double MostSaved = 10;
  return PaidUntil = std::max(PaidUntil, Now - MostSaved) + Cost / Share;
}

bool paysBack(double CallsLeft, double BestSeconds, std::size_t Tried,
              double CostSeconds) {
  // The next of n candidates is the best of them one time in n, and an
  // improvement is taken to halve the time.
  constexpr double Gain = 0.5;
  return CallsLeft * BestSeconds * Gain / static_cast<double>(Tried + 1) >
         CostSeconds;
}

bool SlowdownDetector::lasts(double Milliseconds) {
  constexpr std::size_t Window = 8;
  // Clocks and caches explain less than this, and events resolve no better.
  constexpr double Factor = 1.25, NoiseMs = 0.005;
  Latest.push_back(Milliseconds);
  if (Latest.size() > Window)
    Latest.erase(Latest.begin());
  if (Latest.size() < Window)
    return false;
  const auto [Least, Most] = std::ranges::minmax(Latest);
  if (!UsualMs || Most * Factor < *UsualMs)
    UsualMs = estimateMedian(Latest).Median;
  if (Least <= *UsualMs * Factor + NoiseMs)
    return false;
  *this = {};
  return true;
}

} // namespace pragmatune
