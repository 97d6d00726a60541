// `auto`: a Gaussian process on the ranks of the results, with a length scale
// learnt for each feature, and expected improvement. Rules of thumb and priors
// give its mean, each with a slope that the results soon correct.

#include "runtime/search/Strategies.h"
#include "runtime/search/model/PriceModel.h"
#include "runtime/search/model/PriorModel.h"
#include "runtime/search/model/RulesOfThumb.h"
#include "runtime/search/model/Surrogate.h"

#include <algorithm>
#include <deque>
#include <utility>

namespace pragmatune {
namespace {

/// The first proposal is the likeliest of so many draws.
constexpr double DrawsPerStart = 32;
/// The variances that are expected of the scores around the trends, and of a
/// score's error.
constexpr double ScoreVariance = 1.4;
constexpr double ErrorVariance = 0.02;
/// With fewer results, the expected covariance is the better guess.
constexpr double LeastFitted = 10;
constexpr double FitSteps = 6;
/// Fitting is cubic in the results, so it waits until they grow by this factor.
constexpr double RefitGrowth = 1.3;
/// How much of a prior's score, or of a rule of thumb, is expected to carry
/// over, and the variance of that share.
constexpr double PriorSlope = 0.4;
constexpr double PriorSlopeVariance = 0.1;
constexpr double ThumbSlopeVariance = 0.3;
/// Scores are relative to what was tried, which is far better than average, so
/// their level is in much doubt.
constexpr double LevelVariance = 3;
/// How much a prior's score is expected to matter as a coordinate.
constexpr double PriorWeight = 0.1;
/// An outstanding point is taken to be so many deviations worse than predicted,
/// which sends the next proposal elsewhere.
constexpr double Pessimism = 0.5;
/// A fitted model is too sure of itself, most of all where a rule of thumb is
/// wrong, so its deviations are widened by this factor.
constexpr double Optimism = 1.15;
constexpr double PoolSize = 2048;
/// While the model is small, it changes its mind quickly and a rebuild is
/// cheap, so the pool is renewed after every so many results.
constexpr std::size_t SmallModel = 100, RenewalInterval = 8;
/// Steps from the best candidate of the pool to a better neighbour.
constexpr double Climbs = 2;
/// Only around the best so many results is it worth changing two values at
/// once.
constexpr double Leaders = 5;

class Auto final : public AdaptiveStrategy {
public:
  explicit Auto(const SearchContext &Context)
      : AdaptiveStrategy(Context), Structure(Context),
        Describe(Context, Structure), Advice(Structure),
        Priors(modelPriors(Context)), Expected(expectedCovariance()),
        Kernel(Expected),
        Model(
            Domain, [this](const Point &P) { return encode(P); },
            [this](const Features &X) { return baseline(X); },
            {.Whole = std::size_t(PoolSize), .Pool = std::size_t(PoolSize)},
            Rng()) {
    for (const PriorModel &Known : Priors) {
      const std::vector<Point> Favourites =
          Known.favourites(Domain, PoolSize / 4 / Priors.size(), Rng);
      Model.offer(Favourites);
      if (!Favourites.empty())
        Openings.push_back(Favourites.front());
    }
    if (Context.TimeLimited)
      Prices.emplace(Domain);
  }

  void charge(const Point &P, double Seconds) override {
    if (Prices)
      Prices->add(P, Seconds);
  }

private:
  std::vector<PriorModel> modelPriors(const SearchContext &Context) {
    std::vector<PriorModel> Result;
    for (const Prior &Known : Context.Priors) {
      if (Result.size() == MaxPriors)
        break;
      if (Overlap Shared = overlap(Known, Domain); Shared.isUseful())
        if (PriorModel Made(std::move(Shared), Describe, Rng); !Made.isNoise())
          Result.push_back(std::move(Made));
    }
    return Result;
  }

  Covariance expectedCovariance() const {
    Covariance C{.Weights = Describe.weights(),
                 .Amplitude = ScoreVariance,
                 .Noise = ErrorVariance};
    for (std::size_t I = 0; I < Priors.size(); ++I) {
      C.Weights.push_back(PriorWeight / Priors.size());
      C.Trends.push_back(PriorSlopeVariance / Priors.size());
    }
    C.Trends.insert(C.Trends.end(), RulesOfThumb::RuleCount,
                    ThumbSlopeVariance);
    C.Trends.push_back(LevelVariance);
    return C;
  }

  /// The encoding, then each prior's score as a coordinate. The trends are the
  /// scores again, each rule of thumb and a constant.
  Features encode(const Point &P) const {
    Features X = Describe.encode(P);
    const std::size_t First = X.size(), Count = Priors.size();
    X.resize(First + 2 * Count);
    for (std::size_t I = 0; I < Count; ++I) {
      const double Score = Priors[I].score(P);
      X[First + I] = std::clamp(0.5 + Score / 8, 0.0, 1.0);
      X[First + Count + I] = Score;
    }
    for (const double Score : Advice.scores(P))
      X.push_back(Score);
    X.push_back(1);
    return X;
  }

  float baseline(const Features &X) const {
    const auto Trends = std::span(X).subspan(Expected.Weights.size());
    float Sum = 0;
    for (const float Score :
         Trends.subspan(Priors.size(), RulesOfThumb::RuleCount))
      Sum += Score;
    for (const float Score : Trends.first(Priors.size()))
      Sum += Score * PriorSlope / Priors.size();
    return Sum;
  }

  std::optional<Point> propose() override {
    std::optional<Point> P = opening();
    if (!P)
      P = mostPromising();
    if (P)
      Model.close(*P);
    return P;
  }

  void learn(const Outcome &Result) override {
    Model.close(Result.Where);
    Guesses.erase(Result.Where);
    Unseen.push_back(Result);
  }

  /// Each prior's best point, or with no prior a likely first point.
  std::optional<Point> opening() {
    for (; !Openings.empty(); Openings.pop_front())
      if (!isTaken(Openings.front()))
        return Openings.front();
    if (!Priors.empty() || takenCount() > 0)
      return std::nullopt;
    std::optional<Point> Likeliest;
    for (int Draw = 0; Draw < DrawsPerStart; ++Draw)
      if (std::optional<Point> P = Domain.sample(Rng);
          P && !isTaken(*P) &&
          (!Likeliest || Advice.totalScore(*P) < Advice.totalScore(*Likeliest)))
        Likeliest = std::move(P);
    return Likeliest;
  }

  std::vector<double> targets(const std::vector<Point> &Points) const {
    std::vector<double> Costs;
    for (const Point &P : Points)
      if (const std::optional<double> Cost = costOf(P))
        Costs.push_back(*Cost);
    const std::vector<double> Scores = normalScores(Costs);
    auto Next = Scores.begin();
    std::vector<double> Result;
    Result.reserve(Points.size());
    for (const Point &P : Points)
      Result.push_back(costOf(P) ? *Next++ : Guesses.at(P));
    return Result;
  }

  Acquisition worth() const {
    return [this](const Point &P, Prediction Belief) {
      Belief.Deviation *= Optimism;
      const float Gain = expectedImprovement(Belief, Best);
      return Prices ? Gain / Prices->relative(P) : Gain;
    };
  }

  void rebuild() {
    std::vector<Point> Points =
        representatives(results(), MaxObserved * 3 / 4, Rng);
    if (Points.size() >= LeastFitted && results().size() >= NextFit) {
      std::vector<Features> Xs;
      std::vector<double> Targets = targets(Points);
      for (std::size_t I = 0; I < Points.size(); ++I) {
        Xs.push_back(encode(Points[I]));
        Targets[I] -= baseline(Xs.back());
      }
      Kernel = fitCovariance(Kernel, Expected, Xs, Targets, FitSteps);
    }
    if (results().size() >= NextFit)
      NextFit = results().size() * RefitGrowth + 4;
    for (const auto &[P, Guess] : Guesses)
      Points.push_back(P);
    Model.rebuild(Kernel, Points, worth());
    LastRebuild = results().size();
  }

  bool isAmongLeaders(const Outcome &Result) const {
    return std::ranges::count_if(results(), [&](const Outcome &Other) {
             return Other < Result;
           }) < Leaders;
  }

  void absorbResults() {
    // A resumed run may bring thousands at once.
    constexpr std::size_t MaxCentres = 16;
    const bool IsStale = results().size() < SmallModel &&
                         results().size() >= LastRebuild + RenewalInterval;
    if (results().size() >= NextFit || IsStale || Model.isCrowded() ||
        Model.observed().size() + Unseen.size() > MaxObserved + Guesses.size())
      rebuild();
    else
      for (const Outcome &Result : Unseen)
        Model.observe(Result.Where);
    std::ranges::sort(Unseen);
    Unseen.resize(std::min(Unseen.size(), MaxCentres));
    for (const Outcome &Result : std::exchange(Unseen, {})) {
      Model.offerNeighbours(Result.Where);
      if (isAmongLeaders(Result))
        Model.offerDiagonals(Result.Where);
    }
  }

  std::optional<Point> mostPromising() {
    absorbResults();
    std::vector<double> Targets = targets(Model.observed());
    Best = Targets.empty() ? 0 : std::ranges::min(Targets);
    Model.predict(std::move(Targets));
    const std::optional<Candidate> Choice = Model.best(worth(), Climbs);
    if (!Choice)
      return std::nullopt;
    const auto [Mean, Deviation] = Choice->Belief;
    Guesses[Choice->Where] = std::max(Mean + Pessimism * Deviation, Best);
    Model.observe(Choice->Where);
    return Choice->Where;
  }

  const SpaceStructure Structure;
  const Encoding Describe;
  const RulesOfThumb Advice;
  const std::vector<PriorModel> Priors;
  const Covariance Expected;
  Covariance Kernel;
  Surrogate Model;
  std::optional<PriceModel> Prices;
  std::deque<Point> Openings;
  /// Results that have arrived since the last prediction.
  std::vector<Outcome> Unseen;
  /// The score that stands in for each outstanding point's.
  std::map<Point, double> Guesses;
  std::size_t NextFit = 0, LastRebuild = 0;
  double Best = 0;
};

} // namespace

std::unique_ptr<Strategy> makeAuto(const SearchContext &Context) {
  if (budgetCovers(Context))
    return makeExhaustive(Context);
  return std::make_unique<Auto>(Context);
}

} // namespace pragmatune
