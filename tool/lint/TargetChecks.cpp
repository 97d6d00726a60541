// The checks that need targets or results.

#include "runtime/backend/Architectures.h"
#include "runtime/plan/Variant.h"
#include "runtime/store/Choice.h"
#include "tool/lint/Checks.h"
#include "tool/lint/Spaces.h"
#include "tool/program/ProgramAnalysis.h"

#include <fmt/format.h>

#include <algorithm>

namespace pragmatune {
namespace {

/// A target that is a device's name has the architecture of its results.
std::vector<DeviceInfo> targetsOf(const LintedFile &File, const Plan &P) {
  std::vector<DeviceInfo> Devices;
  for (const std::string &Target : File.Options.Targets) {
    std::string Name = Target;
    if (!Target.starts_with("sm_") && !Target.starts_with("gfx")) {
      const std::vector<TunedResult> Results = readTunedResults(P);
      const auto Found =
          std::ranges::find(Results, Target, &TunedResult::Device);
      if (Found == Results.end() ||
          !std::ranges::count(architectureNames(),
                              baseArchitecture(Found->Architecture)))
        continue;
      Name = Found->Architecture;
    }
    Devices.push_back(describeArchitecture(Name));
  }
  return Devices;
}

bool isLimit(const Constraint &C) { return C.Rule.Origin == "device limit"; }

} // namespace

void findDeviceLimits(const LintedFile &File) {
  for (const Plan &P : File.Source.Plans)
    for (const DeviceInfo &Device : targetsOf(File, P)) {
      const Space Domain = spaceOf(P, problemsOf(P, &Device), &Device);
      std::vector<Constraint> Rules = Domain.constraints();
      for (const Launch &L : P.Launches)
        if (Device.Architecture.starts_with("sm_") && !L.StaticShared.empty())
          Rules.push_back({{"(" + L.StaticShared + ") <= 49152",
                            "at most 49152 bytes of static shared memory",
                            "device limit"}});
      for (const Constraint &C : Rules)
        if (const auto Beyond =
                isLimit(C) ? counterexample(without(Domain, isLimit), C)
                           : std::nullopt)
          File.Found.push_back(
              {"device-limit", File.locate(P),
               fmt::format("{} allows {}, and {} needs more",
                           Device.Architecture, C.Rule.Text,
                           Beyond->empty() ? "this launch"
                                           : describe(P.Parameters, *Beyond))});
    }
}

void dropWarpSizeFor32Lanes(const LintedFile &File) {
  // With no target, HIP is taken to be for AMD's data-centre cards.
  bool Narrow = false, Wide = false;
  for (const Plan &P : File.Source.Plans)
    for (const DeviceInfo &Device : targetsOf(File, P))
      (Device.WarpSize == 32 ? Narrow : Wide) = true;
  if (Narrow && !Wide)
    std::erase_if(File.Found,
                  [](const Finding &F) { return F.Check == "warp-size"; });
}

/// A whole program's fingerprint is of all its files, so one with several is
/// judged when they are linted together.
static std::vector<Plan> plansWithResults(const Analysis &Source) {
  std::vector<Plan> Plans = asTuned(Source).Plans;
  std::erase_if(Plans, [](const Plan &P) {
    return P.Launches.empty() &&
           std::ranges::any_of(readTunedResults(P), [&](const TunedResult &R) {
             return R.Best.Values.size() != P.Parameters.size();
           });
  });
  return Plans;
}

void findStaleResults(const LintedFile &File) {
  for (const Plan &P : plansWithResults(File.Source)) {
    const std::vector<TunedResult> Results = readTunedResults(P);
    std::set<std::string> Stale, Targets = {"portable"};
    std::set<Config> Accepted;
    for (const TunedResult &R : Results) {
      // Results for other `-D` flags belong to another build.
      if (R.Fingerprint != P.Fingerprint && R.Definitions == P.Definitions &&
          std::ranges::none_of(Results, [&](const TunedResult &Newer) {
            return Newer.Device == R.Device &&
                   Newer.Fingerprint == P.Fingerprint;
          }))
        Stale.insert(R.Device);
      Targets.insert(
          {R.Device, R.Architecture.empty() ? R.Device : R.Architecture});
      // A source that is not baked at all is rewritten by its build.
      Accepted.insert(R.Default.Values);
    }
    for (const std::string &Target : Targets)
      if (const Choice Chosen = choose(P, Results, Target);
          Chosen.From != Choice::Basis::Defaults)
        Accepted.insert(Chosen.Values);
    const auto IsInSource = [&](const Config &Values) {
      return std::ranges::all_of(File.Source.Tunables, [&](const Tunable &T) {
        const auto Tuned = Values.find(T.Param.Name);
        return Tuned == Values.end() || T.Sites.empty() ||
               convertLike(Tuned->second, T.Param.Default) == T.Param.Default;
      });
    };
    if (!Stale.empty())
      File.Found.push_back(
          {"stale-results", File.locate(P),
           fmt::format(
               "'{}' has changed since it was tuned on {}; tune it again",
               P.Name, fmt::join(Stale, ", "))});
    else if (!applicableResults(P, Results).empty() &&
             std::ranges::none_of(Accepted, IsInSource))
      File.Found.push_back(
          {"stale-results", File.locate(P),
           fmt::format("the values in the source are not those tuned for '{}'; "
                       "run 'pragmatune rewrite -i'",
                       P.Name)});
  }
}

} // namespace pragmatune
