#ifndef PRAGMATUNE_RUNTIME_SEARCH_MODEL_PRICEMODEL_H
#define PRAGMATUNE_RUNTIME_SEARCH_MODEL_PRICEMODEL_H

#include "runtime/space/Space.h"

namespace pragmatune {

/// Learns how long a point takes to try, as a factor for each parameter's
/// value: unrolling further, for example, multiplies the time to compile.
class PriceModel {
public:
  explicit PriceModel(const Space &Domain);

  /// Ignores a time that is not above zero.
  void add(const Point &P, double Seconds);
  /// About 1 for an average point.
  float relative(const Point &P) const;

private:
  struct Effect {
    float Factor = 1;
    std::size_t Count = 0;
  };

  /// By parameter and position.
  std::vector<std::vector<Effect>> Effects;
  double MeanLog = 0;
  std::size_t Count = 0;
};

} // namespace pragmatune

#endif
