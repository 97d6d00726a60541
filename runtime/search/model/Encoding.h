#ifndef PRAGMATUNE_RUNTIME_SEARCH_MODEL_ENCODING_H
#define PRAGMATUNE_RUNTIME_SEARCH_MODEL_ENCODING_H

#include "runtime/search/model/GaussianProcess.h"
#include "runtime/search/model/SpaceStructure.h"

namespace pragmatune {

/// Describes a point by what tends to matter on a GPU: each value's magnitude,
/// identity and alignment; the quotients and products of related sizes; the
/// size of the block and how it fills its warps; and other amounts. Names play
/// no part.
class Encoding {
public:
  /// Structure must outlive this.
  Encoding(const SearchContext &Context, const SpaceStructure &Structure);

  /// A coordinate for each of weights().
  Features encode(const Point &P) const;
  /// How much each coordinate is expected to matter.
  const std::vector<double> &weights() const { return Weights; }

private:
  /// A coordinate that one parameter decides.
  struct Lookup {
    std::size_t Parameter;
    std::vector<float> ByPosition;
  };
  /// A coordinate from amounts(), scaled by what the valid points span.
  struct Derived {
    std::size_t Index;
    Distribution Range;
  };
  struct Amount {
    double Size, Weight;
  };

  void addParameter(std::size_t Index, const Parameter &Tunable);
  void addLookup(std::size_t Index, std::vector<float> Values, double Weight);
  void addDerived();
  std::vector<Amount> amounts(const Point &P) const;

  const SpaceStructure &Structure;
  decltype(SearchContext::Amounts) Others;
  std::vector<Lookup> Lookups;
  std::vector<Derived> Computed;
  std::vector<double> Weights;
};

/// For each cost, the quantile of the standard normal distribution at its rank
/// among Population or more. Equal costs share their mean rank.
std::vector<double> normalScores(std::span<const double> Costs,
                                 std::size_t Population = 0);

} // namespace pragmatune

#endif
