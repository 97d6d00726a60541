// Which parameters matter, and how.

#ifndef PRAGMATUNE_RUNTIME_ANALYSIS_INFLUENCE_H
#define PRAGMATUNE_RUNTIME_ANALYSIS_INFLUENCE_H

#include "runtime/analysis/RankedRecording.h"

namespace pragmatune {

/// Valid times, below which no model is fitted.
constexpr std::size_t FewestForModel = 20;

struct Effect {
  /// One value or, where there are many, a run of them.
  struct Band {
    Value First, Last;
    /// Of valid times. With none, the times are 0.
    std::size_t Count = 0;
    double BestMs = 0, MedianMs = 0;
  };
  std::string Name;
  /// The rise in the model's squared error when this parameter is shuffled, as
  /// a share of the variance.
  double Importance = 0;
  std::vector<Band> Bands;
};

struct Influence {
  /// R² of the logarithm of time, on results that the model was not fitted to.
  /// Absent where there is no model.
  std::optional<double> Accuracy;
  /// Of each parameter that varies, the most important first.
  std::vector<Effect> Effects;
  /// The least time for each band of the first two, or 0. It needs a model.
  std::vector<std::vector<double>> Pair;
};

Influence assessInfluence(const RankedRecording &S);

/// Parameters with only the values that come within 10% of the least time in
/// one of All, or are in Keep, or have been tried too little to tell. Those
/// that would lose no value are left out.
std::vector<Parameter>
narrowRanges(const std::vector<const RankedRecording *> &All,
             const std::vector<Config> &Keep);

} // namespace pragmatune

#endif
