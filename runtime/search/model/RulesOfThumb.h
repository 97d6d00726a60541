#ifndef PRAGMATUNE_RUNTIME_SEARCH_MODEL_RULESOFTHUMB_H
#define PRAGMATUNE_RUNTIME_SEARCH_MODEL_RULESOFTHUMB_H

#include "runtime/search/model/SpaceStructure.h"

namespace pragmatune {

/// The usual advice on blocks and sizes, as a guess at a point's normal score.
/// It decides where a search begins. The rules are scored apart, so that
/// results can overrule one and keep the others.
class RulesOfThumb {
public:
  enum Rule {
    PlainValues,
    LargeQuotients,
    WholeWarps,
    EnoughThreads,
    NotTooManyThreads,
    WideBlock,
    RuleCount,
  };
  using Scores = std::array<double, RuleCount>;

  /// Structure must outlive this.
  explicit RulesOfThumb(const SpaceStructure &Structure);

  /// Returns for each rule 0 for an average point, and less for a better one.
  Scores scores(const Point &P) const;
  double totalScore(const Point &P) const;

private:
  void penaliseExtremes(const SizeParameter &Size);
  Scores penalties(const Point &P) const;

  const SpaceStructure &Structure;
  /// By parameter and position.
  std::vector<std::vector<double>> ValuePenalties;
  Scores MeanPenalties{};
};

} // namespace pragmatune

#endif
