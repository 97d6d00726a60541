#include "runtime/store/Choice.h"

#include "runtime/plan/Variant.h"
#include "runtime/store/Portability.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace pragmatune {
namespace {

using ResultList = std::vector<TunedResult>;

template <typename Predicate>
ResultList select(const ResultList &Results, Predicate Keep) {
  ResultList Kept;
  std::ranges::copy_if(Results, std::back_inserter(Kept), Keep);
  return Kept;
}

std::set<std::string> devicesOf(const ResultList &Results) {
  std::set<std::string> Names;
  for (const TunedResult &R : Results)
    Names.insert(R.Device);
  return Names;
}

std::pair<Choice::Basis, ResultList> lookUp(const ResultList &Results,
                                            const std::string &Target) {
  ResultList Found =
      select(Results, [&](const auto &R) { return R.Device == Target; });
  if (!Found.empty())
    return {Choice::Basis::Device, Found};
  Found = select(Results, [&](const TunedResult &R) {
    return !R.Architecture.empty() &&
           baseArchitecture(R.Architecture) == baseArchitecture(Target);
  });
  if (!Found.empty())
    return {Choice::Basis::Architecture, Found};
  return {Choice::Basis::Portable,
          select(Results, [](const auto &R) { return !isEmulator(R.Device); })};
}

std::string explain(Choice::Basis From, const std::string &Devices,
                    const std::string &Target) {
  if (From == Choice::Basis::Device)
    return fmt::format("the results of {}", Devices);
  if (From == Choice::Basis::Architecture)
    return fmt::format("the results of the architecture {} ({})", Target,
                       Devices);
  return fmt::format(
      "the portable results ({}){}", Devices,
      Target == "portable" ? "" : fmt::format(", since '{}' has none", Target));
}

std::optional<PortableConfig>
bestEligible(const ResultList &Results,
             const std::function<bool(const Config &)> &IsEligible) {
  if (!IsEligible)
    return mostPortable(Results);
  ResultList Eligible;
  for (const TunedResult &R : Results) {
    std::optional<TunedResult> Left = narrowed(R, IsEligible);
    if (!Left)
      return std::nullopt;
    Eligible.push_back(std::move(*Left));
  }
  return mostPortable(Eligible);
}

/// Returns a clause with the options that choose P's other objectives, or "".
std::string describeOtherGoals(const Plan &P, const ResultList &Results) {
  std::set<std::string> Options;
  for (const TunedResult &R : Results)
    if (R.Fingerprint == P.Fingerprint && !R.hasGoalOf(P))
      Options.insert(
          fmt::format("--{} {}", R.Maximize ? "maximize" : "minimize",
                      shellQuote(R.Goal.empty() ? "time_ms" : R.Goal)));
  return Options.empty() ? ""
                         : fmt::format("; there are others for {}",
                                       fmt::join(Options, " and "));
}

} // namespace

std::optional<Config> completed(const Plan &P, const Config &Tuned) {
  Config Values = defaultConfig(P);
  for (auto &[Name, V] : Values)
    if (const auto Given = Tuned.find(Name); Given != Tuned.end()) {
      const std::optional<Value> Converted = convertLike(Given->second, V);
      if (!Converted)
        return std::nullopt;
      V = *Converted;
    }
  return Values;
}

std::string_view baseArchitecture(std::string_view Name) {
  return Name.substr(0, Name.starts_with("sm_")
                            ? Name.find_first_not_of("0123456789", 3)
                            : Name.find(':'));
}

Choice choose(const Plan &P, const ResultList &Results,
              const std::string &Target,
              const std::function<bool(const Config &)> &IsEligible) {
  const ResultList Own =
      select(Results, [&](const auto &R) { return R.isOf(P); });
  std::string Wanted = Target;
  if (Wanted.empty() && !Own.empty()) {
    const ResultList Current = applicableResults(P, Own);
    const std::set<std::string> Devices =
        devicesOf(Current.empty() ? Own : Current);
    if (Devices.size() > 1 && !Current.empty())
      fail("'{}' has results for several devices; choose one with --target: "
           "'{}' or portable",
           P.Name, fmt::join(Devices, "', '"));
    Wanted = *Devices.begin();
  }

  const auto Defaults = [&](const std::string &Why, bool Stale = false) {
    return Choice{.Values = defaultConfig(P),
                  .Stale = Stale,
                  .Reason = "the source's defaults, since " + Why};
  };
  const auto [From, Found] = lookUp(Own, Wanted);
  if (Found.empty())
    return Defaults(Own.empty() ? "it has no results"
                                : "its only results are for the cpu device");
  const ResultList Used = applicableResults(P, Found);
  if (Used.empty())
    return Defaults("its results are stale", true);
  const std::string Devices =
      fmt::format("{}", fmt::join(devicesOf(Used), ", "));
  const std::optional<PortableConfig> Best = bestEligible(Used, IsEligible);
  if (!Best)
    return Defaults(fmt::format("no configuration is verified at every size on "
                                "{}; tune there again",
                                Devices));

  const std::optional<Config> Values = completed(P, Best->Values);
  if (!Values)
    return Defaults("its results are stale", true);

  Choice Result{From, *Values, false, explain(From, Devices, Wanted), Used};
  if (const auto Other = std::ranges::find_if(
          Used, [&](const TunedResult &R) { return !R.hasGoalOf(P); });
      Other != Used.end())
    Result.Reason +=
        Other->Goal.empty()
            ? ", for time"
            : fmt::format(", for {} {}",
                          Other->Maximize ? "the most" : "the least",
                          Other->Goal);
  else
    Result.Reason += describeOtherGoals(P, Found);
  if (const auto Unsettled = unsettledDevices(Used); !Unsettled.empty())
    Result.Reason += fmt::format("; tune again on {} to settle the choice",
                                 fmt::join(Unsettled, " and "));
  return Result;
}

} // namespace pragmatune
