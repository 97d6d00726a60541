#include "runtime/measure/Finals.h"

#include "runtime/measure/Sampling.h"
#include "runtime/measure/Statistics.h"

#include <algorithm>
#include <cmath>

namespace pragmatune {

namespace {

/// With ten rounds, a sign test can single out one of 25 finalists.
constexpr std::size_t LeastRounds = 10, MostRounds = 41;
/// No round starts after so much device time, once there are LeastRounds.
constexpr double BudgetMs = 500;
/// After so much wall time, a program's finals end as soon as the default is
/// beaten.
constexpr double PatienceMs = 10'000;
/// The chance that noise alone displaces the default, shared among its rivals.
/// It is that of one end of the interval, so a winner's never includes 1.
constexpr double FalseWinRisk = 0.025;
/// A smaller lead is not worth an edit, and may come from where a kernel lies
/// in memory.
constexpr double LeastLead = 0.01;
/// After so many rounds, one whose best is this far behind another's worst is
/// out.
constexpr std::size_t RoutRounds = 4;
constexpr double RoutLead = 1.0 / 3;
/// So is one, other than the default, that lost so many rounds to one rival and
/// won none.
constexpr std::size_t SweepRounds = 5;

/// How much lower cost A is than B, as a share of the larger.
double lead(double A, double B) {
  return A == B ? 0 : (B - A) / std::max(std::abs(A), std::abs(B));
}

/// The costs of the first Rounds rounds.
std::vector<double> costs(const Finalist &F, std::size_t Rounds = MostRounds) {
  std::vector<double> Costs;
  for (std::size_t I = 0; I < std::min(Rounds, F.TimesMs.size()); ++I)
    Costs.push_back(F.Cost(F.round(I)));
  return Costs;
}

bool routs(const Finalist &A, const Finalist &B) {
  const std::size_t Rounds = std::min(A.TimesMs.size(), B.TimesMs.size());
  return !A.Barred && Rounds >= RoutRounds &&
         lead(std::ranges::max(costs(A, Rounds)),
              std::ranges::min(costs(B, Rounds))) > RoutLead;
}

bool isSwept(const std::vector<Finalist> &Field, std::size_t I) {
  const std::vector<double> Own = costs(Field[I]);
  return I != 0 && Own.size() >= SweepRounds &&
         std::ranges::any_of(Field, [&](const Finalist &Other) {
           return !Other.Barred && std::ranges::equal(costs(Other, Own.size()),
                                                      Own, std::less());
         });
}

bool beats(const Finalist &A, const Finalist &B, double Risk) {
  std::vector<double> Leads;
  for (std::size_t I = 0; I < std::min(A.TimesMs.size(), B.TimesMs.size()); ++I)
    Leads.push_back(lead(A.Cost(A.round(I)), B.Cost(B.round(I))));
  const Estimate Lead = estimateMedian(Leads, Risk);
  return routs(A, B) || (enoughSamples(Leads.size(), Risk) && Lead.Low > 0 &&
                         Lead.Median > LeastLead);
}

} // namespace

void runFinals(
    std::vector<Finalist> &Field,
    const std::function<std::optional<Reading>(std::size_t)> &Sample) {
  std::vector<std::size_t> Running(Field.size());
  for (std::size_t I = 0; I < Field.size(); ++I)
    Running[I] = I;
  double SpentMs = 0, WallMs = 0;
  for (std::size_t Round = 0; Round < MostRounds && !Running.empty(); ++Round) {
    if ((Round >= LeastRounds && SpentMs >= BudgetMs) ||
        (Round >= RoutRounds && Running.size() == 1 && SpentMs >= BudgetMs))
      break;
    if (WallMs > PatienceMs && Round >= RoutRounds)
      if (const Verdict Now = decide(Field);
          Now.Winner != 0 && Now.Winner == Now.Leader)
        break;
    for (const std::size_t I : Running) {
      const std::optional<Reading> Taken = Sample(I);
      SpentMs +=
          std::max(Taken ? Taken->WallMs.value_or(Taken->Ms) : 0, BurstMs);
      WallMs += Taken ? Taken->WallMs.value_or(0) : 0;
      if (!Taken) {
        Field[I].TimesMs.clear();
        Field[I].Joules.clear();
        continue;
      }
      Field[I].TimesMs.push_back(Taken->Ms);
      if (Taken->Joules) {
        Field[I].Joules.push_back(*Taken->Joules);
        // The sensor alone takes longer.
        SpentMs += BudgetMs;
      }
    }
    std::erase_if(Running, [&](std::size_t I) {
      return Field[I].TimesMs.empty() || isSwept(Field, I) ||
             std::ranges::any_of(Field, [&](const Finalist &Other) {
               return routs(Other, Field[I]);
             });
    });
    // Nobody keeps a place in the round, or the same predecessor.
    if (Round % 2 == 0)
      std::ranges::reverse(Running);
    else if (!Running.empty())
      std::ranges::rotate(Running, Running.begin() + 1);
  }
}

Verdict decide(const std::vector<Finalist> &Field) {
  std::vector<std::pair<double, std::size_t>> Ranked;
  for (std::size_t I = 0; I < Field.size(); ++I)
    if (!Field[I].Barred && !Field[I].TimesMs.empty() && !isSwept(Field, I))
      Ranked.emplace_back(estimateMedian(costs(Field[I])).Median, I);
  if (Ranked.empty())
    return {};
  std::ranges::sort(Ranked);
  const std::size_t Leader = Ranked[0].second;
  const double Risk = FalseWinRisk / std::max<std::size_t>(Field.size() - 1, 1);
  const auto Winner = std::ranges::find_if(Ranked, [&](const auto &Entry) {
    return Entry.second == 0 || Field[0].Barred ||
           beats(Field[Entry.second], Field[0], Risk);
  });
  return {Winner->second, Leader};
}

Estimate speedUp(const Finalist &Baseline, const Finalist &Other) {
  std::vector<double> Ratios;
  for (std::size_t I = 0;
       I < std::min(Baseline.TimesMs.size(), Other.TimesMs.size()); ++I)
    Ratios.push_back(
        Other.TimesMs[I] > 0 ? Baseline.TimesMs[I] / Other.TimesMs[I] : 1);
  return estimateMedian(Ratios);
}

} // namespace pragmatune
