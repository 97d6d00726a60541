#include "tool/gate/Gate.h"

#include "runtime/measure/Shape.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/Uses.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Error.h"
#include "tool/gate/OtherHosts.h"
#include "tool/gate/Project.h"
#include "tool/gate/ResultChecks.h"
#include "tool/lint/Assumptions.h"

#include <fmt/format.h>

#include <algorithm>

namespace pragmatune {
namespace {

/// The other checks of `lint` are about the kernel, which was run.
bool isAboutHost(const Assumption &Assumed) {
  constexpr std::array Checks{"launch-mismatch", "host-allocation",
                              "shared-opt-in", "cluster-opt-in",
                              "second-definition"};
  return std::ranges::count(Checks, Assumed.IfBroken.Check) > 0;
}

bool hasTooMuchStaticShared(const Plan &P, const Config &Values) try {
  const Bindings Names = merged(Values, problemsOf(P, nullptr).at(0));
  return std::ranges::any_of(P.Launches, [&](const Launch &L) {
    return L.Dialect == Language::CUDA && !L.StaticShared.empty() &&
           toInteger(evaluate(L.StaticShared, Names)) > MostSharedWithoutOptIn;
  });
} catch (const Error &) {
  // It follows the device.
  return false;
}

void addHostFindings(const Analysis &Source, const Review &Seen,
                     const TunableValues &Values, std::vector<Finding> &Found) {
  for (const Assumption &Assumed : Seen.Assumptions) {
    const Plan &P = planOf(Source, Assumed);
    if (isAboutHost(Assumed))
      if (std::optional<Finding> Broken =
              testChange(P, Assumed, configOf(Source, P, Values)))
        Found.push_back(std::move(*Broken));
  }
  std::ranges::move(findInUnparsedLaunches(Source, Seen, Values),
                    std::back_inserter(Found));
}

/// Returns whether T, which is of another analysis, has a site that a rewrite
/// of Ours leaves alone.
bool hasOtherSites(const Tunable &T, const Analysis &Ours) {
  return std::ranges::any_of(T.Sites, [&](const EditSite &Site) {
    return std::ranges::none_of(Ours.Tunables, [&](const Tunable &Own) {
      return std::ranges::any_of(Own.Sites, [&](const EditSite &Written) {
        return Written.File == Site.File && Written.Offset == Site.Offset;
      });
    });
  });
}

/// Adds what Values would break in another source that includes their file.
void addObjectionsOf(const SourceOptions &Sharer, const Analysis &Ours,
                     const TunableValues &Values, std::vector<Finding> &Found,
                     Objections &Raised) {
  Review Seen;
  std::optional<Analysis> Theirs;
  try {
    Theirs = analyze(Sharer.inputs(), /*Quiet=*/true, &Seen);
  } catch (const Error &) {
    // It belongs to a build with other flags.
    return;
  }
  if (!Theirs)
    return;
  const TunableValues Shared = translate(Ours, Values, *Theirs);
  for (const auto &[Index, V] : Shared)
    if (const Tunable &T = Theirs->Tunables[Index]; hasOtherSites(T, Ours))
      Raised.push_back({Sharer.Files[0],
                        fmt::format("this source shares the header, and needs "
                                    "'{}' written in more places",
                                    T.Param.Name),
                        "Name it in the command too"});
  addHostFindings(*Theirs, Seen, Shared, Found);
  const Plan &Loose = Theirs->Unattached;
  Config Unmeasured = defaultConfig(Loose);
  for (const auto &[Index, V] : Shared)
    if (const Tunable &T = Theirs->Tunables[Index]; !T.PlanIndex)
      Unmeasured[T.Param.Name] = V;
  if (const std::string Why =
          whyOutside(Loose, Unmeasured, problemsOf(Loose, nullptr));
      !Why.empty())
    Raised.push_back({Sharer.Files[0],
                      "this source shares the header, and " + Why,
                      "Restrict the tunable in the header too"});
  for (const Plan &P : Theirs->Plans) {
    const Config New = configOf(*Theirs, P, Shared);
    // The gate has these kernels' own results before it.
    if (New == defaultConfig(P) ||
        std::ranges::count(Ours.Plans, P.Fingerprint, &Plan::Fingerprint))
      continue;
    std::string Why = whyBroken(P, New, problemsOf(P, nullptr));
    if (Why.empty())
      Why = knownFailure(P, New);
    if (!Why.empty())
      Raised.push_back(
          {locationOf(Seen.Kernels.at(P.Launches[0].Kernel)),
           fmt::format("'{}' shares the header, and {}", P.Name, Why),
           "Tune both sources in one command, or give each its own tunable"});
  }
}

} // namespace

Objections Gate::check(TunableValues Values) const {
  std::erase_if(Values, [&](const auto &Entry) {
    const Tunable &T = Source.Tunables[Entry.first];
    return T.Sites.empty() || Entry.second == T.Param.Default;
  });
  if (Values.empty())
    return {};
  const Project Around(Options, Source, Values);
  std::vector<Finding> Found =
      findInOtherHosts(Around, Source, Values, By == Route::Header);
  addHostFindings(Source, Seen, Values, Found);
  Objections OfSharers;
  for (const std::string &File : Around.sharers()) {
    SourceOptions Sharer = Options;
    Sharer.Files = {displayPath(File)};
    // Its own build finds the header somehow, and may be of plain C++.
    for (const auto &[Index, V] : Values)
      Sharer.Flags.push_back(
          "-I" + std::filesystem::path(Source.Tunables[Index].Sites[0].File)
                     .parent_path()
                     .string());
    if (Sharer.LanguageName.empty() && !isKernelSource(File))
      Sharer.LanguageName = "cuda";
    addObjectionsOf(Sharer, Source, Values, Found, OfSharers);
  }
  Objections Raised = toObjections(std::move(Found));
  for (const Plan &P : Source.Plans)
    if (const Config New = configOf(Source, P, Values);
        hasTooMuchStaticShared(P, New) &&
        !hasTooMuchStaticShared(P, defaultConfig(P)))
      Raised.push_back({locate(P),
                        "the kernel would declare more than 48 KiB of shared "
                        "memory, which nvcc refuses",
                        "Choose other values"});
  Raised.insert(Raised.end(), OfSharers.begin(), OfSharers.end());
  return Raised;
}

std::vector<Finding> Gate::foreseeInOtherHosts() const {
  TunableValues Example;
  for (std::size_t I = 0; I < Source.Tunables.size(); ++I)
    if (const Tunable &T = Source.Tunables[I]; T.PlanIndex && !T.Sites.empty())
      for (const Value &V : T.Param.Values)
        if (V != T.Param.Default)
          Example.emplace(I, V);
  return findInOtherHosts(Project(Options, Source, Example), Source, Example,
                          /*ByHeader=*/false);
}

std::vector<Finding> Gate::findInDeclaredHosts() const {
  if (Source.Hosts.empty())
    return {};
  std::vector<Finding> Found = foreseeInOtherHosts();
  std::erase_if(Found, [&](const Finding &F) {
    return !Source.Hosts.contains(F.Where.File);
  });
  return Found;
}

Objections Gate::foresee() const {
  std::vector<Finding> Found = foreseeInOtherHosts();
  for (const Assumption &Assumed : Seen.Assumptions) {
    Plan Writable = planOf(Source, Assumed);
    for (Parameter &Param : Writable.Parameters)
      if (Param.Unwritable)
        Param.Values = {Param.Default};
    if (isAboutHost(Assumed))
      if (std::optional<Finding> Broken = testInSpace(Writable, Assumed))
        Found.push_back(std::move(*Broken));
  }
  return toObjections(std::move(Found));
}

std::string Gate::locate(const Plan &P) const {
  return P.Launches.empty() ? Source.Tunables.at(0).Location
                            : locationOf(Seen.Kernels.at(P.Launches[0].Kernel));
}

} // namespace pragmatune
