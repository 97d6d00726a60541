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

/// A's lead over B, in each round that both ran.
std::vector<double> leads(const Finalist &A, const Finalist &B) {
  std::vector<double> Leads;
  for (std::size_t I = 0; I < std::min(A.TimesMs.size(), B.TimesMs.size()); ++I)
    Leads.push_back(lead(A.Cost(A.round(I)), B.Cost(B.round(I))));
  return Leads;
}

/// A's time over B's, in the rounds that both ran.
Estimate timeRatio(const Finalist &A, const Finalist &B) {
  std::vector<double> Ratios;
  for (std::size_t I = 0; I < std::min(A.TimesMs.size(), B.TimesMs.size()); ++I)
    Ratios.push_back(B.TimesMs[I] > 0 ? A.TimesMs[I] / B.TimesMs[I] : 1);
  return estimateMedian(Ratios);
}

/// Returns whether A has won every round, and so many that noise alone does
/// that with no more than Risk.
bool winsAll(const Finalist &A, const Finalist &B, double Risk) {
  const std::vector<double> Leads = leads(A, B);
  return enoughSamples(Leads.size(), Risk) && std::ranges::min(Leads) > 0 &&
         estimateMedian(Leads).Median > LeastLead;
}

/// The verdict that may end the finals early. It is looked for after every
/// round, yet takes only half of the risk: a longer run of wins starts with the
/// shortest that counts.
bool beatsOutright(const Finalist &A, const Finalist &B, double Risk) {
  return routs(A, B) || winsAll(A, B, Risk / 2);
}

/// The other half goes to a sign test over all the rounds.
bool beats(const Finalist &A, const Finalist &B, double Risk) {
  const std::vector<double> Leads = leads(A, B);
  const Estimate Lead = estimateMedian(Leads, Risk / 2);
  if (enoughSamples(Leads.size(), Risk / 2))
    return routs(A, B) || (Lead.Low > 0 && Lead.Median > LeastLead);
  // No early verdict was possible, so none of the risk is spent.
  return routs(A, B) || (Leads.size() >= LeastRounds && winsAll(A, B, Risk));
}

/// Returns whether the default is barred, or a rival Beats it.
bool isDisplaced(const std::vector<Finalist> &Field, decltype(beats) Beats) {
  const double Risk = FalseWinRisk / std::max<std::size_t>(Field.size() - 1, 1);
  return Field[0].Barred ||
         std::any_of(
             Field.begin() + 1, Field.end(), [&](const Finalist &Rival) {
               return !Rival.Barred && !leads(Rival, Field[0]).empty() &&
                      Beats(Rival, Field[0], Risk);
             });
}

/// Returns whether more rounds could hardly change the winner, or else would
/// find one that is better by less than LeastLead.
bool isDecided(const std::vector<Finalist> &Field,
               const std::vector<std::size_t> &Running) {
  if (Field[0].TimesMs.empty())
    return false;
  const std::size_t Winner = decide(Field).Winner;
  if (Field[Winner].TimesMs.size() < RoutRounds ||
      (Winner != 0 && !isDisplaced(Field, beatsOutright)))
    return false;
  return std::ranges::all_of(Running, [&](std::size_t I) {
    const std::vector<double> Leads = leads(Field[I], Field[Winner]);
    return I == Winner || Field[I].Barred ||
           (Leads.size() >= SweepRounds &&
            estimateMedian(Leads).High <= LeastLead);
  });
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
        isDecided(Field, Running))
      break;
    // A program's runs may take minutes, so there a tie is not worth settling.
    if (WallMs > PatienceMs && Round >= RoutRounds &&
        isDisplaced(Field, beatsOutright))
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

Estimate finalTime(const std::vector<Finalist> &Field, std::size_t Index) {
  const Finalist &Longest =
      *std::ranges::min_element(Field, {}, [](const Finalist &F) {
        return std::pair(-std::ssize(F.TimesMs),
                         F.TimesMs.empty() ? 0
                                           : estimateMedian(F.TimesMs).Median);
      });
  const Estimate Own = estimateMedian(Field[Index].TimesMs);
  const double Anchor = estimateMedian(Longest.TimesMs).Median;
  // What a program prints as its cost may have no ratios.
  if (std::ranges::min(Longest.TimesMs) <= 0 || Own.Median <= 0)
    return Own;
  const double Ms = Anchor * timeRatio(Field[Index], Longest).Median;
  return {Ms, Ms * (Own.Low / Own.Median), Ms * (Own.High / Own.Median)};
}

Reading finalReading(const std::vector<Finalist> &Field, std::size_t Index) {
  const std::vector<double> &Joules = Field[Index].Joules;
  return {finalTime(Field, Index).Median,
          Joules.empty() ? std::nullopt
                         : std::optional(estimateMedian(Joules).Median)};
}

Verdict decide(const std::vector<Finalist> &Field) {
  std::vector<std::pair<double, std::size_t>> Ranked;
  for (std::size_t I = 0; I < Field.size(); ++I)
    if (!Field[I].Barred && !Field[I].TimesMs.empty())
      Ranked.emplace_back(Field[I].Cost(finalReading(Field, I)), I);
  if (Ranked.empty())
    return {};
  const std::size_t Leader = std::ranges::min(Ranked).second;
  return {isDisplaced(Field, beats) ? Leader : 0, Leader};
}

Estimate speedUp(const std::vector<Finalist> &Field, std::size_t Index) {
  const double Ms = finalTime(Field, Index).Median;
  const double Ratio = Ms > 0 ? finalTime(Field, 0).Median / Ms : 1;
  const Estimate ByRound = timeRatio(Field[0], Field[Index]);
  return {Ratio, std::min(ByRound.Low, Ratio), std::max(ByRound.High, Ratio)};
}

} // namespace pragmatune
