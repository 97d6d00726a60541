#include "runtime/tune/OtherSizes.h"

#include "runtime/space/PlanSpace.h"
#include "runtime/tune/SizeLadder.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace pragmatune {
namespace {

using Names = std::vector<std::string>;

/// These sizes are small, so a launch that takes this long has hung.
constexpr double LeastTimeout = 2, TimeoutFactor = 20;

/// How one configuration fared on one ladder.
struct Climb {
  /// The rung on which it agreed, if it did.
  const SizeRung *Agreed = nullptr;
  /// One for each lower rung on which it could be judged.
  std::vector<SizeFailure> Failures;
  /// It failed at no size but the smallest of a rung.
  bool OnlyWhenTiny = true;
};

/// Returns each set of up to three tunables whose Values multiply to Product.
std::vector<Names> factorizations(const Config &Values, std::int64_t Product,
                                  Config::const_iterator From, int Most = 3) {
  if (Product == 1)
    return {{}};
  std::vector<Names> Found;
  for (; Most > 0 && From != Values.end(); ++From)
    if (const auto *Factor = std::get_if<std::int64_t>(&From->second);
        Factor && *Factor > 1 && Product % *Factor == 0)
      for (Names &Rest : factorizations(Values, Product / *Factor,
                                        std::next(From), Most - 1)) {
        Rest.insert(Rest.begin(), From->first);
        Found.push_back(std::move(Rest));
      }
  return Found;
}

/// The same, but only the sets in which Values differ from Other, the smallest
/// first.
std::vector<Names> explanations(const Config &Values, const Config &Other,
                                std::int64_t Product) {
  std::vector<Names> Found = factorizations(Values, Product, Values.begin());
  std::erase_if(Found, [&](const Names &Set) {
    return std::ranges::all_of(Set, [&](const std::string &Name) {
      return Values.at(Name) == Other.at(Name);
    });
  });
  std::ranges::stable_sort(Found, {}, &Names::size);
  return Found;
}

class SizeVerifier {
public:
  SizeVerifier(const ProblemSearch &Search, Executor &Exec, bool AsShipped)
      : Search(Search), Job(Search.task()), Defaults(Search.defaults()),
        Exec(Exec), AsShipped(AsShipped) {}

  std::map<Config, Climb> climb(const SizeLadder &Ladder,
                                std::vector<Config> Open) {
    std::map<Config, Climb> Climbs;
    for (const SizeRung &Rung : Ladder.Rungs) {
      std::set<Config> Passed, Failed;
      // Each run follows one on other data. A variant that reads memory which
      // it has not written might otherwise find the right values left there.
      for (const Problem &Size : Rung.Problems)
        if (std::ranges::any_of(Open, [&](const Config &Values) {
              return admits(Size, Values);
            }))
          enter(Size);
      for (const Config &Values : Open)
        for (const Problem &Size : Rung.Problems) {
          const std::optional<Measurement> Result =
              Failed.contains(Values) ? std::nullopt : verify(Values, Size);
          if (Result)
            (Result->ok() ? Passed : Failed).insert(Values);
          if (!Result || Result->ok())
            continue;
          Climb &Own = Climbs[Values];
          Own.Failures.push_back({Size, Result->Outcome, Result->Message});
          Own.OnlyWhenTiny &= Size == Rung.Problems.back();
        }
      std::erase_if(Open, [&](const Config &Values) {
        if (!Passed.contains(Values) || Failed.contains(Values))
          return false;
        Climbs[Values].Agreed = &Rung;
        return true;
      });
    }
    return Climbs;
  }

  /// Returns the failure that a climb shows, with its restriction.
  std::optional<SizeFailure> judge(const SizeLadder &Ladder,
                                   const Config &Values, const Climb &Result) {
    if (Result.Failures.empty())
      return std::nullopt;
    Names Conditions;
    for (const std::string &Name : Ladder.Names) {
      const std::int64_t Tuned = toInteger(Search.size().at(Name));
      const std::int64_t Multiple =
          Result.Agreed ? std::gcd(Tuned, Result.Agreed->Multiple) : Tuned;
      const std::vector<Names> Causes =
          explanations(Values, Defaults, Multiple);
      if (Causes.empty() &&
          isDefaultsFault(Values, Multiple, Result.Failures.back().Size))
        return std::nullopt;
      const std::string Size = Name.substr(Name.rfind(':') + 1);
      if (Result.Agreed && Result.OnlyWhenTiny)
        Conditions.push_back(
            fmt::format("{} >= {}", Size,
                        toString(Result.Agreed->Problems.back().at(Name))));
      else if (Causes.empty())
        Conditions.push_back(fmt::format("{} % {} == 0", Size, Multiple));
      else
        Conditions.push_back(
            fmt::format(fmt::runtime(Causes[0].size() > 1 ? "{} % ({}) == 0"
                                                          : "{} % {} == 0"),
                        Size, fmt::join(Causes[0], " * ")));
    }
    SizeFailure Failure = Result.Failures.front();
    Failure.Restriction = fmt::format("{}", fmt::join(Conditions, " && "));
    return Failure;
  }

  /// Returns the multiple of the lowest rung that the restrictions leave
  /// Values.
  std::int64_t lowestAdmitted(const std::vector<SizeLadder> &Ladders,
                              const Config &Values) const {
    std::int64_t Lowest = INT64_MAX;
    for (const SizeLadder &Ladder : Ladders)
      for (const SizeRung &Rung : Ladder.Rungs)
        if (Rung.Multiple < Lowest &&
            std::ranges::any_of(
                Rung.Problems,
                [&](const Problem &Size) { return admits(Size, Values); }))
          Lowest = Rung.Multiple;
    return Lowest;
  }

  bool HasVerified = false;

private:
  /// With no reference, a disagreement does not say who is wrong. It is the
  /// default if Multiple is made of its own values, and changing only those
  /// changes its output at Size too.
  bool isDefaultsFault(const Config &Values, std::int64_t Multiple,
                       const Problem &Size) {
    if (Job.hasReference())
      return false;
    std::vector<Config> Probes;
    Config AllChanged = Defaults;
    for (const Names &Set : explanations(Defaults, Values, Multiple)) {
      Config &Probe = Probes.emplace_back(Defaults);
      for (const std::string &Name : Set)
        AllChanged[Name] = Probe[Name] = Values.at(Name);
    }
    if (!Probes.empty())
      Probes.push_back(AllChanged);
    return std::ranges::any_of(Probes, [&](const Config &Probe) {
      const std::optional<Measurement> Result = verify(Probe, Size);
      return Result && Result->Outcome == Status::Wrong;
    });
  }

  bool isAllowed(const Config &Values, const Problem &Size) const try {
    const Space Domain = spaceOf(*Job.Kernels, {Size}, &Job.Target);
    const auto Broken = Domain.firstBroken(Values);
    // The program would launch that empty grid too.
    return !Broken || Broken->Rule.Origin == EmptyGridOrigin;
  } catch (const Error &) {
    return false;
  }

  bool admits(const Problem &Size, const Config &Values) const {
    // A default that is outside the space at every size is judged by running.
    return isAllowed(Values, Size) &&
           (isAllowed(Defaults, Size) || !isAllowed(Defaults, Search.size()));
  }

  /// Selects Size, and returns whether the default passes a telling check.
  bool enter(const Problem &Size) {
    if (Useless.contains(Size))
      return false;
    if (Selected == Size)
      return true;
    Selected.reset();
    ProblemSetup Setup = Search.setup(Purpose::Tentative, Size);
    Setup.Work.AsShipped = AsShipped;
    Setup.Timeout = std::max(
        LeastTimeout, TimeoutFactor * Setup.Times.DefaultMs.value_or(0) / 1000);
    Measurement Result = Exec.select(Setup);
    if (Result.ok() && !Useful.contains(Size))
      Result = Exec.runAlone(Defaults, Request::Timer::None).Result;
    if (Result.ok() && Result.Vacuous.empty())
      Selected = *Useful.insert(Size).first;
    else
      Useless.insert(Size);
    return Selected.has_value();
  }

  /// Returns nothing where Size cannot tell whether Values is right.
  std::optional<Measurement> verify(const Config &Values, const Problem &Size) {
    if (!admits(Size, Values) || !enter(Size))
      return std::nullopt;
    Completion Done = Exec.runAlone(Values, Request::Timer::None);
    HasVerified |= !Done.Inconclusive;
    return Done.Inconclusive ? std::nullopt
                             : std::optional(std::move(Done.Result));
  }

  const ProblemSearch &Search;
  const Task &Job;
  const Config &Defaults;
  Executor &Exec;
  bool AsShipped;
  std::optional<Problem> Selected;
  std::set<Problem> Useful, Useless;
};

std::map<Config, std::optional<SizeFailure>>
verifyOnLadders(SizeVerifier &Verifier, const std::vector<SizeLadder> &Ladders,
                std::vector<Config> Open) {
  std::map<Config, std::optional<SizeFailure>> Verdicts, OfOneSize;
  for (const SizeLadder &Ladder : Ladders) {
    const bool VariesAll = &Ladder == Ladders.data();
    for (const auto &[Values, Result] : Verifier.climb(Ladder, Open)) {
      std::optional<SizeFailure> Failure =
          Verifier.judge(Ladder, Values, Result);
      if (VariesAll && Result.Agreed == Ladder.Rungs.data())
        std::erase(Open, Values);
      if (VariesAll)
        Verdicts[Values] = std::move(Failure);
      else if (Failure && OfOneSize[Values])
        OfOneSize[Values]->Restriction += " && " + Failure->Restriction;
      else if (Failure)
        OfOneSize[Values] = std::move(Failure);
    }
  }
  // These name the sizes that are to blame, and no others.
  OfOneSize.merge(Verdicts);
  return OfOneSize;
}

} // namespace

void verifyAtOtherSizes(const ProblemSearch &Search, Executor &Exec,
                        const std::vector<Config> &Finalists, bool AsShipped,
                        FinalChecks &Checks) {
  const Task &Job = Search.task();
  SizeVerifier Verifier(Search, Exec, AsShipped);
  // A capture's data has one size, so there the clauses' arguments serve.
  std::vector<std::vector<SizeLadder>> BySize;
  for (const std::int64_t Growth : {1, 8, 64, 512})
    BySize.push_back(sizeLadders(*Job.Kernels, Search.size(),
                                 deviceBindings(&Job.Target), Growth));
  // A restriction may demand a large size, so each finalist gets the smallest
  // ladders that leave it sizes as awkward as any do.
  std::vector<std::vector<Config>> Groups(BySize.size());
  for (const Config &Values : Finalists) {
    std::vector<std::int64_t> Lowest;
    for (std::size_t I = 0; I < BySize.size() && (I == 0 || Lowest.back() > 1);
         ++I)
      Lowest.push_back(Verifier.lowestAdmitted(BySize[I], Values));
    Groups[std::ranges::min_element(Lowest) - Lowest.begin()].push_back(Values);
  }
  for (std::size_t I = 0; I < Groups.size(); ++I)
    Checks.AtOtherSizes.merge(verifyOnLadders(Verifier, BySize[I], Groups[I]));
  for (const Config &Values : Finalists)
    Checks.AtOtherSizes.try_emplace(Values);
  Checks.HadOtherSize |= Verifier.HasVerified;
}

} // namespace pragmatune
