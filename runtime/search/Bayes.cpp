// `bayes`: the method of Willemsen, van Nieuwpoort and van Werkhoven, "Bayesian
// Optimization for auto-tuning GPU kernels" (arXiv 2111.14991). The exploration
// factor applies to standardised costs, so the unit of time plays no part.

#include "runtime/search/Strategies.h"
#include "runtime/search/model/Portfolio.h"
#include "runtime/search/model/Surrogate.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pragmatune {
namespace {

/// The first three are acquisition functions.
enum Method { EI, PI, LCB, Multi, AdvancedMulti };

struct Settings {
  Method Choose = AdvancedMulti;
  bool FixedExploration = false, RandomStarts = false, FitFailures = false;
};

constexpr std::size_t Starts = 20;
constexpr double LengthScale = 1.5, FixedFactor = 0.01;
/// The method has no noise, but single precision needs some.
constexpr double Jitter = 1e-4;
/// Listing more would cost over a second a run.
constexpr Surrogate::Limits PoolSizes{.Whole = 20'000, .Pool = 4096};

/// Value number i is at (i + 0.5) / L, where L is the longest list.
Surrogate::Encoder positions(const Space &Domain) {
  std::vector<std::size_t> Varying;
  std::size_t Longest = 1;
  for (std::size_t I = 0; I < Domain.parameters().size(); ++I) {
    const std::size_t Count = Domain.parameters()[I].Values.size();
    Longest = std::max(Longest, Count);
    if (Count > 1)
      Varying.push_back(I);
  }
  return [Varying, Longest](const Point &P) {
    Features X;
    for (const std::size_t I : Varying)
      X.push_back((P[I] + 0.5) / Longest);
    return X;
  };
}

/// Of several Latin hypercubes, the one whose closest points are furthest
/// apart. Restrictions are ignored.
std::vector<Point> maximinHypercube(const Space &Domain, Random &Rng) {
  constexpr int Designs = 16;
  std::vector<Point> Best;
  double Widest = -1;
  for (int Design = 0; Design < Designs; ++Design) {
    std::vector<Point> Points(Starts);
    std::vector<std::size_t> Strata(Starts);
    std::iota(Strata.begin(), Strata.end(), 0);
    for (const Parameter &Tunable : Domain.parameters()) {
      std::ranges::shuffle(Strata, Rng);
      const std::size_t Count = Tunable.Values.size();
      for (std::size_t I = 0; I < Starts; ++I)
        Points[I].push_back((Strata[I] * Count + Rng() % Count) / Starts);
    }
    double Closest = HUGE_VAL;
    for (std::size_t I = 0; I < Starts; ++I)
      for (std::size_t J = 0; J < I; ++J)
        Closest = std::min(
            Closest, std::inner_product(
                         Points[I].begin(), Points[I].end(), Points[J].begin(),
                         0.0, std::plus(),
                         [](double A, double B) { return (A - B) * (A - B); }));
    if (Closest > Widest) {
      Widest = Closest;
      Best = std::move(Points);
    }
  }
  return Best;
}

double mean(const std::vector<double> &Values) {
  return std::reduce(Values.begin(), Values.end()) / Values.size();
}

void standardise(std::vector<double> &Values) {
  const double Mean = mean(Values);
  double Variance = 0;
  for (const double V : Values)
    Variance += (V - Mean) * (V - Mean) / Values.size();
  for (double &V : Values)
    V = Variance > 0 ? (V - Mean) / std::sqrt(Variance) : 0;
}

class Bayes final : public AdaptiveStrategy {
public:
  Bayes(const SearchContext &Context, Settings Options)
      : AdaptiveStrategy(Context), Options(Options),
        Model(
            Domain, positions(Domain), [](const Features &) { return 0.0F; },
            PoolSizes, Rng()),
        Functions(Options.Choose < Multi ? std::vector<int>{Options.Choose}
                                         : std::vector<int>{EI, PI, LCB},
                  Options.Choose == Multi ? 0.65 : 0.95) {
    if (!Options.RandomStarts)
      Design = maximinHypercube(Domain, Rng);
  }

private:
  std::optional<Point> propose() override {
    std::optional<Point> P = Valid.size() < Starts ? start() : mostPromising();
    if (P)
      Model.close(*P);
    return P;
  }

  void learn(const Outcome &Result) override {
    Model.close(Result.Where);
    if (Result.Cost < Failed) {
      Valid.insert(std::ranges::upper_bound(Valid, Result.Cost), Result.Cost);
      if (Valid.size() == Starts)
        StartMean = mean(Valid);
    }
    if (isFitted(Result))
      Unseen.push_back(Result.Where);
    if (const auto Owners = Nominators.extract(Result.Where))
      for (const int Function : Owners.mapped())
        Functions.record(Function, Result.Cost < Failed ? Result.Cost
                                   : Options.Choose == Multi
                                       ? StartMean
                                       : Valid[Valid.size() / 2]);
  }

  bool isFitted(const Outcome &Result) const {
    return Result.Cost < Failed || Options.FitFailures;
  }

  /// With none left in the design, starts are random.
  std::optional<Point> start() {
    for (; !Design.empty(); Design.pop_back())
      if (isOpen(Design.back()))
        return Design.back();
    return std::nullopt;
  }

  void update() {
    if (Model.observed().empty() || Model.isCrowded() ||
        Model.observed().size() + Unseen.size() > MaxObserved) {
      std::vector<Outcome> Fitted = results();
      std::erase_if(Fitted, [&](const Outcome &O) { return !isFitted(O); });
      const std::size_t Width = positions(Domain)(Fitted[0].Where).size();
      const Covariance Kernel{
          .Shape = Covariance::Falloff::Matern32,
          .Weights = std::vector(Width, 1 / (LengthScale * LengthScale)),
          .Noise = Jitter};
      Model.rebuild(
          Kernel, representatives(std::move(Fitted), MaxObserved * 3 / 4, Rng),
          acquisition(EI));
      Unseen.clear();
    }
    for (; !Unseen.empty(); Unseen.pop_back()) {
      Model.observe(Unseen.back());
      Model.offerNeighbours(Unseen.back());
    }
    std::vector<double> Targets;
    for (const Point &P : Model.observed())
      Targets.push_back(std::min(*costOf(P), Valid.back()));
    standardise(Targets);
    BestTarget = std::ranges::min(Targets);
    Model.predict(std::move(Targets));
    if (!Options.FixedExploration)
      Exploration = contextualVariance();
  }

  /// Falls as the model grows sure, and as the best result draws away from the
  /// starts. The ratio is turned over for an objective that is maximised.
  double contextualVariance() {
    const double Deviation = Model.meanDeviation();
    StartDeviation = StartDeviation.value_or(Deviation);
    const auto [Low, High] =
        std::minmax({std::abs(Valid.front()), std::abs(StartMean)});
    return Deviation / *StartDeviation * (High > 0 ? Low / High : 1);
  }

  Acquisition acquisition(int Function) const {
    const float Factor = Exploration, Threshold = BestTarget - Exploration;
    if (Function == EI)
      return [=](const Point &, Prediction P) {
        return expectedImprovement(P, Threshold);
      };
    // The probability of improvement rises with this.
    if (Function == PI)
      return [=](const Point &, Prediction P) {
        return (Threshold - P.Mean) / P.Deviation;
      };
    return [=](const Point &, Prediction P) {
      return Factor * P.Deviation - P.Mean;
    };
  }

  std::optional<Point> nominee(int Function) {
    auto Best = Model.best(acquisition(Function));
    return Best ? std::optional(std::move(Best->Where)) : std::nullopt;
  }

  /// Every function nominates from one prediction.
  void nominateAll() {
    std::map<Point, std::vector<int>> Nominated;
    for (const int Function : Functions.active())
      if (const std::optional<Point> P = nominee(Function))
        Nominated[*P].push_back(Function);
    for (const auto &[P, Agreeing] : Nominated) {
      if (Agreeing.size() > 1)
        Functions.agree(Agreeing);
      Nominators[P] = Agreeing;
      Round.push_back(P);
    }
  }

  std::optional<Point> mostPromising() {
    std::erase_if(Round, [&](const Point &P) { return isTaken(P); });
    if (Round.empty())
      update();
    if (Options.Choose == Multi) {
      if (Round.empty())
        nominateAll();
      return Round.empty() ? std::nullopt : std::optional(Round.front());
    }
    const int Function = Functions.nextTurn();
    std::optional<Point> P = nominee(Function);
    if (P)
      Nominators[*P] = {Function};
    if (Function == Functions.active().back())
      Functions.judge();
    return P;
  }

  const Settings Options;
  Surrogate Model;
  Portfolio Functions;
  /// Starts and nominees that wait their turn, and results that the model
  /// lacks.
  std::vector<Point> Design, Round, Unseen;
  std::map<Point, std::vector<int>> Nominators;
  /// The costs of what did not fail, in ascending order.
  std::vector<double> Valid;
  double StartMean = 0, BestTarget = 0, Exploration = FixedFactor;
  std::optional<double> StartDeviation;
};

void applyOption(std::string_view Word, Settings &Options) {
  static const std::vector<std::string> Words = {"ei",
                                                 "pi",
                                                 "lcb",
                                                 "multi",
                                                 "advanced-multi",
                                                 "fixed-exploration",
                                                 "random-starts",
                                                 "fit-failures"};
  const auto Index = std::ranges::find(Words, Word) - Words.begin();
  if (Index <= AdvancedMulti)
    Options.Choose = Method(Index);
  else if (Word == "fixed-exploration")
    Options.FixedExploration = true;
  else if (Word == "random-starts")
    Options.RandomStarts = true;
  else if (Word == "fit-failures")
    Options.FitFailures = true;
  else
    fail<UsageError>("the strategy 'bayes' has no option '{}'{}", Word,
                     didYouMean(Word, Words));
}

} // namespace

StrategyMaker bayesWith(std::string_view Text) {
  Settings Options;
  if (!Text.empty())
    for (const std::string &Word : split(Text, ':'))
      applyOption(Word, Options);
  return [Options](const SearchContext &Context) {
    return std::make_unique<Bayes>(Context, Options);
  };
}

} // namespace pragmatune
