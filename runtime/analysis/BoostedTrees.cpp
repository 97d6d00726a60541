#include "runtime/analysis/BoostedTrees.h"

#include <algorithm>
#include <array>

namespace pragmatune {
namespace {

/// Tuning spaces have deep interactions and little noise.
constexpr int Trees = 80, MaxDepth = 7;
constexpr double LearningRate = 0.2;
/// Examples at zero that each leaf is taken to have, so that small ones say
/// little.
constexpr double Damping = 2;

struct Tally {
  double Sum = 0, Count = 0;

  double gain() const { return Sum * Sum / (Count + Damping); }
};

} // namespace

BoostedTrees::BoostedTrees(std::vector<Example> Examples) {
  std::vector<Example *> All;
  for (Example &E : Examples)
    Mean += All.emplace_back(&E)->Target / Examples.size();
  for (Example &E : Examples)
    E.Target -= Mean;
  for (int Tree = 0; Tree < Trees; ++Tree) {
    Roots.push_back(Nodes.size());
    Nodes.emplace_back();
    grow(Roots.back(), All, 0);
  }
}

void BoostedTrees::grow(std::size_t At, std::span<Example *> Examples,
                        int Depth) {
  std::vector<std::array<Tally, Levels>> Tallies(
      Depth < MaxDepth ? Examples[0]->Features.size() : 0);
  Tally All{0, static_cast<double>(Examples.size())};
  for (const Example *E : Examples) {
    All.Sum += E->Target;
    for (std::size_t F = 0; F < Tallies.size(); ++F) {
      Tally &Level = Tallies[F][E->Features[F]];
      Level.Sum += E->Target;
      ++Level.Count;
    }
  }
  Node Made;
  double BestGain = All.gain();
  for (std::uint32_t F = 0; F < Tallies.size(); ++F) {
    Tally Left;
    for (std::uint32_t Level = 0; Left.Count < All.Count; ++Level) {
      Left.Sum += Tallies[F][Level].Sum;
      Left.Count += Tallies[F][Level].Count;
      const Tally Right{All.Sum - Left.Sum, All.Count - Left.Count};
      if (const double Gain = Left.gain() + Right.gain();
          Gain > BestGain && Left.Count > 0 && Right.Count > 0) {
        BestGain = Gain;
        Made = {static_cast<std::uint32_t>(Nodes.size()), F, Level};
      }
    }
  }
  if (!Made.Child) {
    Nodes[At].Value = LearningRate * All.Sum / (All.Count + Damping);
    for (Example *E : Examples)
      E->Target -= Nodes[At].Value;
    return;
  }
  Nodes[At] = Made;
  Nodes.resize(Nodes.size() + 2);
  const std::size_t Above =
      std::ranges::partition(Examples, [&](const Example *E) {
        return E->Features[Made.Feature] <= Made.Threshold;
      }).size();
  grow(Made.Child, Examples.first(Examples.size() - Above), Depth + 1);
  grow(Made.Child + 1, Examples.last(Above), Depth + 1);
}

double BoostedTrees::predict(std::span<const std::uint8_t> Features) const {
  double Total = Mean;
  for (const std::size_t Root : Roots) {
    const Node *N = &Nodes[Root];
    while (N->Child)
      N = &Nodes[N->Child + (Features[N->Feature] > N->Threshold)];
    Total += N->Value;
  }
  return Total;
}

} // namespace pragmatune
