#include "tool/gate/ResultChecks.h"

#include "runtime/plan/CodeFlags.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/Variant.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/store/Store.h"
#include "runtime/support/Error.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <regex>

namespace pragmatune {
namespace {

using Results = std::vector<TunedResult>;

bool namesGpu(const std::string &Target) {
  static const std::regex Names(
      "^(sm_|gfx)|NVIDIA|GeForce|Tesla|Radeon|Instinct");
  return std::regex_search(Target, Names);
}

/// Returns what the store has for Values: the latest result on each device and
/// at each size.
std::vector<std::pair<Study, Measurement>> storedFor(const Plan &P,
                                                     const Config &Values) try {
  std::vector<std::pair<Study, Measurement>> Found;
  Store Stored(DefaultStore, Store::Access::ReadOnly);
  for (const Study &S : Stored.studies())
    if (S.Kernel == P.Name && S.Fingerprint == P.Fingerprint &&
        std::ranges::none_of(Found, [&](const auto &Newer) {
          return Newer.first.Device == S.Device && Newer.first.Size == S.Size;
        }))
      if (const std::optional<StoredResult> Row = Stored.find(S.Id, Values))
        Found.emplace_back(S, Row->Result);
  return Found;
} catch (const Error &) {
  // Builds and checkouts have no store.
  return {};
}

/// With no reference, R's configurations were compared with the default of that
/// time. Returns whether today's default is known to give the same answer.
bool vouchesForDefault(const Plan &P, const TunedResult &R,
                       const Results &All) {
  const Config Defaults = defaultConfig(P);
  const auto Links = [&](const TunedResult &Other) {
    return Other.find(Defaults) &&
           std::ranges::any_of(Other.verified(), [&](const TimedConfig *Timed) {
             return R.find(Timed->Values);
           });
  };
  if (std::ranges::any_of(All, [&](const TunedResult &Other) {
        return Other.Size == R.Size && Links(Other);
      }))
    return true;
  if (hasFailed(P, R, Defaults))
    return false;
  for (const auto &[Key, Stored] : storedFor(P, Defaults))
    if (Key.Device == R.Device && Key.Size == R.Size)
      return Stored.Outcome != Status::Wrong;
  // A result from format 1 lists no failures, and is trusted as it was.
  return !R.Flags || std::ranges::any_of(All, Links);
}

std::string listed(const std::set<std::string> &Flags) {
  return Flags.empty() ? "none" : fmt::format("'{}'", fmt::join(Flags, " "));
}

} // namespace

Choice chooseWritable(const Analysis &Source, const Plan &P, const Results &All,
                      const std::string &Target) {
  Choice Best = choose(P, All, Target);
  if (Best.From == Choice::Basis::Defaults)
    return Best;
  const auto IsWhole = [&](const Config &Tuned) {
    const std::optional<Config> Values = completed(P, Tuned);
    if (!Values || *Values != writablePart(P, *Values))
      return false;
    // Until it is removed, a flag of the build keeps its tunable as it is.
    Config AsBuilt = *Values;
    for (const Tunable &T : Source.Tunables)
      if (T.PlanIndex && &Source.Plans[*T.PlanIndex] == &P && !T.Flag.empty())
        AsBuilt[T.Param.Name] = T.Param.Default;
    return std::ranges::all_of(Best.Used, [&](const TunedResult &R) {
      const bool IsBarredDefault =
          Tuned == R.Default.Values && Tuned != R.Best.Values &&
          !spaceOf(P, {R.Size}, nullptr).contains(*Values);
      return !IsBarredDefault && (AsBuilt == *Values || R.find(AsBuilt));
    });
  };
  Choice Whole = choose(P, All, Target, IsWhole);
  if (Whole.Values == Best.Values)
    return Whole.From == Choice::Basis::Defaults ? Best : Whole;
  const TimedConfig *Better = Best.Used[0].find(Best.Values),
                    *Taken = Best.Used[0].find(Whole.Values);
  if (Better && Taken && Better->TimeMs > 0)
    Whole.Reason += fmt::format(
        "; {} has {:.2f}x the speed, but cannot be written whole",
        describe(P.Parameters, Best.Values), Taken->TimeMs / Better->TimeMs);
  return Whole;
}

Objections checkResults(const Plan &P, const Choice &Chosen, const Results &All,
                        const std::string &Target, const std::string &Location,
                        const std::string &Tune) {
  Objections Raised;
  const auto Object = [&](std::string Message, const std::string &Remedy) {
    if (!std::ranges::count(Raised, Message, &Objection::Message))
      Raised.push_back({Location, std::move(Message), Remedy});
  };
  const std::string Run = fmt::format("Run '{}'", Tune);
  for (const Problem &Size : problemsOf(P, nullptr))
    if (std::ranges::none_of(Chosen.Used, [&](const TunedResult &R) {
          return compatible(R.Size, Size);
        }))
      Object(fmt::format("the declared size {} has no result", toString(Size)),
             Run + ", or put the tuned sizes into problem(...)");

  const bool Changes = Chosen.Values != defaultConfig(P);
  for (const CompiledSize &Size : P.CompiledSizes)
    if (Changes && !Size.InSource.empty() &&
        std::ranges::none_of(Chosen.Used, [&](const TunedResult &R) {
          return R.Size.contains(Size.Name) &&
                 R.Size.at(Size.Name) == evaluate(Size.InSource, {});
        }))
      Object(fmt::format("the program is built with {}={}, which has no result",
                         Size.Name, toString(evaluate(Size.InSource, {}))),
             "Add that value to problem(...), and tune again");
  const bool HasReference =
      !P.Launches.empty() &&
      std::ranges::none_of(
          P.Launches, [](const Launch &L) { return L.Answer.Entry.empty(); });
  const Results Current = applicableResults(P, All);
  for (const TunedResult &R : Chosen.Used) {
    if (!Changes && Chosen.Values == R.Default.Values)
      continue;
    if (!R.Vacuous.empty())
      Object(R.Vacuous, "Mend that, and tune again");
    for (const std::string &Condition : R.SizeRestrictions)
      if (Changes && !sizeRestrictions(P).contains(Condition))
        Object(fmt::format("the winner was verified only where {}, which no "
                           "longer restricts the sizes",
                           Condition),
               Run);
    if (R.Provisional)
      Object("the run was ended before its finals", Run + " to finish it");
    if (Changes && !HasReference && !vouchesForDefault(P, R, Current))
      Object(fmt::format("the winner was compared with {}, which is not known "
                         "to agree with today's default, {}",
                         toString(R.Default.Values),
                         describe(P.Parameters, defaultConfig(P))),
             Run + ", with --fresh if the old default was wrong");
  }
  if (Changes && namesGpu(Target) &&
      std::ranges::all_of(Chosen.Used, &TunedResult::OnCpu))
    Object(
        fmt::format("the results are from a CPU, where work-items take turns "
                    "and races stay hidden, and '{}' is a GPU",
                    Target),
        Run + " on a GPU");
  return Raised;
}

std::string whyStale(const Plan &P, const Results &All) {
  for (const TunedResult &R : All)
    if (R.isOf(P) && R.Fingerprint == P.Fingerprint && R.Flags &&
        R.Flags != codeFlags(P))
      return fmt::format("the flags that change its code were {} when it was "
                         "verified, and are {} now",
                         listed(*R.Flags), listed(codeFlags(P)));
  const bool HasOtherMacros =
      std::ranges::none_of(All, [&](const TunedResult &R) {
        return R.isOf(P) && (!R.Flags || R.Definitions == P.Definitions);
      });
  return HasOtherMacros ? "it was tuned with other -D flags"
                        : "the kernel has changed since it was tuned";
}

bool hasFailed(const Plan &P, const TunedResult &R, const Config &Values) {
  return R.rejects(Values) && spaceOf(P, {R.Size}, nullptr).contains(Values);
}

std::string knownFailure(const Plan &P, const Config &Values) {
  const auto Failure = [&](const std::string &Device, const Problem &Size) {
    return fmt::format("{} failed when '{}' was tuned on {}{}{}",
                       describe(P.Parameters, Values), P.Name, Device,
                       Size.empty() ? "" : ", ", toString(Size));
  };
  for (const TunedResult &R : applicableResults(P, readTunedResults(P)))
    if (hasFailed(P, R, Values))
      return Failure(R.Device, R.Size);
  for (const auto &[Key, Stored] : storedFor(P, Values))
    if (Stored.Outcome == Status::Wrong || Stored.Outcome == Status::Crashed)
      return Failure(Key.Device, Key.Size);
  return {};
}

std::string whyBroken(const Plan &P, const Config &Values,
                      const std::vector<Problem> &Problems) {
  const Space Domain = spaceOf(P, Problems, nullptr);
  const Constraint *Broken = Domain.firstBroken(Values);
  return Broken ? fmt::format("{} breaks {}", describe(P.Parameters, Values),
                              describe(*Broken))
                : "";
}

std::string whyOutside(const Plan &P, const Config &Values,
                       const std::vector<Problem> &Problems) {
  Config Whole = defaultConfig(P);
  for (const Parameter &Param : P.Parameters) {
    const auto Given = Values.find(Param.Name);
    if (Given == Values.end() || Given->second == Param.Default)
      continue;
    if (!std::ranges::count(Param.Values, Given->second))
      return fmt::format("{} is not among the values of '{}'",
                         toString(Given->second), Param.Name);
    Whole[Param.Name] = Given->second;
  }
  return Whole == defaultConfig(P) ? "" : whyBroken(P, Whole, Problems);
}

} // namespace pragmatune
