#include "runtime/search/model/PriceModel.h"

#include <algorithm>
#include <cmath>

namespace pragmatune {

PriceModel::PriceModel(const Space &Domain) {
  for (const Parameter &Tunable : Domain.parameters())
    Effects.emplace_back(Tunable.Values.size());
}

/// Each value takes a share of the surprise that falls as it is seen again. The
/// shares add up to less than one, so the estimate never overshoots.
void PriceModel::add(const Point &P, double Seconds) {
  if (!(Seconds > 0))
    return;
  const double Log = std::log(Seconds);
  MeanLog += (Log - MeanLog) / ++Count;
  const double Surprise = Log - MeanLog - std::log(relative(P));
  const auto Doubt = [&](std::size_t I) {
    return Effects[I].size() > 1 ? 1.0 / (1 + Effects[I][P[I]].Count) : 0;
  };
  double Total = 0.5;
  for (std::size_t I = 0; I < P.size(); ++I)
    Total += Doubt(I);
  for (std::size_t I = 0; I < P.size(); ++I) {
    Effects[I][P[I]].Factor *= std::exp(Surprise * Doubt(I) / Total);
    ++Effects[I][P[I]].Count;
  }
}

float PriceModel::relative(const Point &P) const {
  float Product = 1;
  for (std::size_t I = 0; I < P.size(); ++I)
    Product *= Effects[I][P[I]].Factor;
  return std::clamp(Product, 1e-3F, 1e3F);
}

} // namespace pragmatune
