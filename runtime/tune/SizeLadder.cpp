#include "runtime/tune/SizeLadder.h"

#include "runtime/measure/Shape.h"
#include "runtime/plan/CompiledSizes.h"
#include "runtime/plan/Formula.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace pragmatune {
namespace {

/// The largest size for a plan with one, two, three and more dimensions. Each
/// is beyond what one block usually covers, and still runs in no time.
constexpr std::array<std::int64_t, 4> Largest = {16385, 257, 129, 33};
/// Successive sizes get these multiples of a power of two, so that they differ.
constexpr std::array<std::int64_t, 3> OddFactors = {1, 3, 5};
constexpr std::int64_t LargestMultiple = 1 << 16, Tiny = 7;
constexpr std::size_t MostRungs = 32;

using Formulas = std::vector<std::pair<std::string, Expr>>;

/// Returns the sizes that are worked out from others, as in `cells: w * h`.
Formulas derivedSizes(const Plan &P, const Bindings &Known) {
  Formulas Derived;
  for (std::size_t I = 0; I < P.Sizes.size(); ++I)
    for (const std::vector<ExprText> &Row : P.Problems) {
      const Expr Size = Expr::parse(Row.at(I));
      if (std::ranges::find_first_of(P.Sizes, Size.names()) != P.Sizes.end() &&
          evaluate(Size, Known) == Known.at(P.Sizes[I])) {
        Derived.emplace_back(P.Sizes[I], Size);
        break;
      }
    }
  return Derived;
}

/// Returns whether Multiple is a power of two, but for a factor that a tunable
/// has.
bool isLikelyMultiple(const Plan &P, std::int64_t Multiple) {
  const std::int64_t Odd = Multiple / (Multiple & -Multiple);
  const auto Divides = [&](const Value &V) {
    const auto *Number = std::get_if<std::int64_t>(&V);
    return Number && *Number > 0 && *Number % Odd == 0;
  };
  return Odd == 1 ||
         std::ranges::any_of(P.Parameters, [&](const Parameter &Param) {
           return Divides(Param.Default) ||
                  std::ranges::any_of(Param.Values, Divides);
         });
}

/// Returns the three values of one size on a rung.
std::array<std::int64_t, 3> valuesOf(std::int64_t Tuned, std::int64_t Multiple,
                                     std::int64_t OddFactor,
                                     std::int64_t Limit) {
  const std::int64_t Step = std::gcd(Tuned, Multiple);
  const std::int64_t MostSteps =
      std::min(std::max<std::int64_t>(Limit / Step, 3), (Tuned - 1) / Step);
  if (MostSteps < 3)
    return {Step, Step, Step};
  std::int64_t Round = 2 * OddFactor < MostSteps ? 2 * OddFactor : 2;
  while (2 * Round < MostSteps)
    Round *= 2;
  return {Step * (Round + 1), Step * (Round - 1),
          Step * (Step < Tiny ? std::min(Tiny, Round - 1) : 1)};
}

class LadderBuilder {
public:
  LadderBuilder(const Plan &P, const Problem &Tuned, const Bindings &Device,
                std::int64_t Growth)
      : P(P), Tuned(Tuned), Device(Device), Growth(Growth),
        Derived(derivedSizes(P, merged(Tuned, Device))) {
    for (const std::string &Name : P.Sizes)
      if (const auto *Size = std::get_if<std::int64_t>(&Tuned.at(Name));
          Size && *Size > 3 && !isCompiledSize(P, Name) &&
          !std::ranges::count(Derived, Name, &Formulas::value_type::first))
        Free.push_back(Name);
    Dimensions = std::max(Free.size(), dimensionsOfData());
  }

  SizeLadder build(const std::vector<std::string> &Names) const {
    SizeLadder Ladder{Names};
    for (std::int64_t Multiple = 1;
         Multiple <= LargestMultiple && Ladder.Rungs.size() < MostRungs;
         ++Multiple)
      if (std::ranges::any_of(Names,
                              [&](const std::string &Name) {
                                const auto Size = toInteger(Tuned.at(Name));
                                return Size > Multiple && Size % Multiple == 0;
                              }) &&
          isLikelyMultiple(P, Multiple))
        Ladder.Rungs.push_back(rung(Names, Multiple));
    return Ladder;
  }

  /// The sizes that can vary by themselves.
  std::vector<std::string> Free;

private:
  void derive(Problem &Size) const {
    for (const auto &[Name, Formula] : Derived)
      Size[Name] = evaluate(Formula, merged(Size, Device));
  }

  /// Returns 2 for the one size of a square matrix, since halving that leaves a
  /// quarter of the data.
  std::size_t dimensionsOfData() const try {
    Problem Halved = Tuned;
    for (const std::string &Name : Free)
      Halved[Name] = toInteger(Tuned.at(Name)) / 2;
    derive(Halved);
    const double Ratio = argumentBytes(P, merged(Tuned, Device)) /
                         argumentBytes(P, merged(Halved, Device));
    return Ratio > 6 ? 3 : Ratio > 3 ? 2 : 1;
  } catch (const Error &) {
    return 1;
  }

  SizeRung rung(const std::vector<std::string> &Names,
                std::int64_t Multiple) const {
    const std::int64_t Limit =
        Growth * Largest.at(std::min(Dimensions, Largest.size()) - 1);
    SizeRung Rung{Multiple};
    for (std::size_t Which = 0; Which < 3; ++Which)
      try {
        Problem Size = Tuned;
        for (std::size_t I = 0; I < Names.size(); ++I)
          Size[Names[I]] = valuesOf(toInteger(Tuned.at(Names[I])), Multiple,
                                    OddFactors.at(I % OddFactors.size()), Limit)
                               .at(Which);
        derive(Size);
        if (!std::ranges::count(Rung.Problems, Size))
          Rung.Problems.push_back(std::move(Size));
      } catch (const Error &) {
        // A derived size has no value here.
        continue;
      }
    return Rung;
  }

  const Plan &P;
  const Problem &Tuned;
  const Bindings &Device;
  std::int64_t Growth;
  Formulas Derived;
  std::size_t Dimensions = 1;
};

} // namespace

std::vector<SizeLadder> sizeLadders(const Plan &P, const Problem &Tuned,
                                    const Bindings &Device,
                                    std::int64_t Growth) {
  const LadderBuilder Builder(P, Tuned, Device, Growth);
  std::vector<SizeLadder> Ladders;
  if (!Builder.Free.empty())
    Ladders.push_back(Builder.build(Builder.Free));
  if (Builder.Free.size() > 1)
    for (const std::string &Name : Builder.Free)
      Ladders.push_back(Builder.build({Name}));
  return Ladders;
}

} // namespace pragmatune
