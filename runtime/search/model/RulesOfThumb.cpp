#include "runtime/search/model/RulesOfThumb.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pragmatune {
namespace {

// Penalties are in normal scores.
constexpr double PartialWarpPenalty = 0.5;
/// What is no power of two tends to leave remainders and unaligned accesses.
constexpr double OddBlockPenalty = 0.4;
constexpr double OddValuePenalty = 0.15;

// These apply to each doubling by which an amount misses its range.
/// Small blocks run into the limit on resident blocks, and large ones into the
/// limits on registers and shared memory.
constexpr double FewThreadsPenalty = 0.3;
constexpr double ManyThreadsPenalty = 0.25;
constexpr double FewestThreads = 128, MostThreads = 256;
/// Threads that are adjacent in x usually read adjacent memory, and 32 of them
/// fill a cache line.
constexpr double NarrowBlockPenalty = 0.2;
constexpr std::int64_t LeastWidth = 32;
/// At one end of a wide list overheads dominate, and at the other a resource
/// runs out.
constexpr double ExtremeSizePenalty = 0.2;

// These apply to each deviation of a quotient's logarithm. A larger quotient
// means more blocks or more work for each thread where the divisor is a block's
// extent, and otherwise more reuse of the outer tile.
constexpr double BlockQuotientBonus = 0.25;
constexpr double TileQuotientBonus = 0.1;

/// The cap keeps one rule from outweighing the others.
double missedBy(double Doublings) { return std::clamp(Doublings, 0.0, 3.0); }

} // namespace

RulesOfThumb::RulesOfThumb(const SpaceStructure &Structure)
    : Structure(Structure) {
  for (const Parameter &Tunable : Structure.parameters()) {
    std::vector<double> &Penalties = ValuePenalties.emplace_back();
    for (const Value &V : Tunable.Values) {
      const auto *N = std::get_if<std::int64_t>(&V);
      Penalties.push_back(N && !isPowerOfTwo(*N) ? OddValuePenalty : 0);
    }
  }
  for (const SizeParameter &Size : Structure.sizes())
    penaliseExtremes(Size);
  for (const Point &P : Structure.sample()) {
    const Scores Own = penalties(P);
    for (std::size_t I = 0; I < RuleCount; ++I)
      MeanPenalties[I] += Own[I] / Structure.sample().size();
  }
}

void RulesOfThumb::penaliseExtremes(const SizeParameter &Size) {
  bool IsOuter = false, IsInner = false, IsMultipleOfBlock = false;
  for (const NestedSizes &Pair : Structure.nestings()) {
    IsInner |= Pair.Inner.Index == Size.Index;
    if (Pair.Outer.Index == Size.Index) {
      IsOuter = true;
      IsMultipleOfBlock |= Pair.Inner.ShapesBlock;
    }
  }
  // The block and its multiples have rules of their own.
  if (!Size.isWide() || Size.ShapesBlock || IsMultipleOfBlock)
    return;
  // A global work size is often best at its largest.
  const bool MayBeGlobal = IsOuter && !IsInner && !Structure.knowsBlock();
  for (std::size_t I = 0; I < Size.Logs.size(); ++I)
    if (const double Offset = Size.Logs[I] - Size.OfLog.Mean;
        Offset < 0 || !MayBeGlobal)
      ValuePenalties[Size.Index][I] +=
          ExtremeSizePenalty * missedBy(std::abs(Offset) - 1);
}

RulesOfThumb::Scores RulesOfThumb::penalties(const Point &P) const {
  Scores Result{};
  for (std::size_t I = 0; I < P.size(); ++I)
    Result[PlainValues] += ValuePenalties[I][P[I]];
  // The bonus levels off, since a device fills up and registers run out.
  for (const NestedSizes &Pair : Structure.nestings())
    Result[LargeQuotients] -=
        (Pair.Inner.ShapesBlock ? BlockQuotientBonus : TileQuotientBonus) *
        std::min(Pair.OfLogQuotient.standardScore(Pair.logQuotient(P)), 1.0);
  if (!Structure.knowsBlock())
    return Result;
  const auto [Width, Threads] = Structure.block(P);
  const std::int64_t Warp = Structure.warpSize();
  Result[WholeWarps] = PartialWarpPenalty * (Threads % Warp != 0) +
                       OddBlockPenalty * !isPowerOfTwo(Threads);
  Result[EnoughThreads] =
      FewThreadsPenalty * missedBy(std::log2(FewestThreads / Threads));
  Result[NotTooManyThreads] =
      ManyThreadsPenalty * missedBy(std::log2(Threads / MostThreads));
  Result[WideBlock] =
      NarrowBlockPenalty *
      missedBy(std::log2(double(std::min(Warp, LeastWidth)) / Width));
  return Result;
}

RulesOfThumb::Scores RulesOfThumb::scores(const Point &P) const {
  Scores Result = penalties(P);
  for (std::size_t I = 0; I < RuleCount; ++I)
    Result[I] -= MeanPenalties[I];
  return Result;
}

double RulesOfThumb::totalScore(const Point &P) const {
  const Scores Each = scores(P);
  return std::reduce(Each.begin(), Each.end());
}

} // namespace pragmatune
