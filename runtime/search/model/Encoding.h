#ifndef PRAGMATUNE_RUNTIME_SEARCH_MODEL_ENCODING_H
#define PRAGMATUNE_RUNTIME_SEARCH_MODEL_ENCODING_H

#include "runtime/search/Strategy.h"
#include "runtime/search/model/GaussianProcess.h"

namespace pragmatune {

/// Describes a point by what tends to matter on a GPU: each value's magnitude,
/// its identity, and whether it is a power of two; the size of the block and
/// how it fills its warps; and other amounts. Names play no part.
class Encoding {
public:
  explicit Encoding(const SearchContext &Context);

  /// A coordinate for each of weights().
  Features encode(const Point &P) const;
  /// How much each coordinate is expected to matter.
  const std::vector<double> &weights() const { return Weights; }
  /// How far P departs from the usual advice on blocks and sizes: 0 for an
  /// average point, and lower for a better one.
  double ruleOfThumb(const Point &P) const;

private:
  /// A coordinate that one parameter decides.
  struct Lookup {
    std::size_t Parameter;
    std::vector<float> ByPosition;
  };
  /// A coordinate from amounts(), scaled by what a sample spans.
  struct Derived {
    std::size_t Index;
    double Low, Span;
  };
  struct Amount {
    double Size, Weight;
  };

  void addParameter(std::size_t Index, const Parameter &Tunable);
  void addLookup(std::size_t Index, std::vector<float> Values, double Weight);
  void addDerived(const std::vector<Point> &Sample);
  std::array<std::int64_t, 3> block(const Point &P) const;
  std::vector<Amount> amounts(const Point &P) const;

  Space Domain;
  decltype(SearchContext::Block) Block;
  decltype(SearchContext::Amounts) Others;
  std::int64_t Warp;
  std::vector<Lookup> Lookups;
  std::vector<Derived> Computed;
  std::vector<double> Weights;
  double MeanPenalty = 0;
};

/// For each cost, the quantile of the standard normal distribution at its rank
/// among Population or more. Equal costs share their mean rank.
std::vector<double> normalScores(std::span<const double> Costs,
                                 std::size_t Population = 0);

} // namespace pragmatune

#endif
