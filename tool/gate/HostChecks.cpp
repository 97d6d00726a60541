#include "tool/gate/HostChecks.h"

#include "runtime/plan/Formula.h"
#include "runtime/plan/Variant.h"
#include "tool/lint/Checks.h"
#include "tool/lint/Findings.h"
#include "tool/lint/Spaces.h"

#include <fmt/format.h>

#include <algorithm>

namespace pragmatune {
namespace {

/// Tests the launches in the spaces of Source.
std::vector<Objection> launchObjections(const Analysis &Source,
                                        const Review &Seen) {
  std::vector<Finding> Found;
  const Settings Options;
  for (const Assumption &Assumed : Seen.Assumptions)
    if (Assumed.IfBroken.Check == "launch-mismatch")
      testAssumption({Source, Seen, Options, Found}, Assumed);
  std::vector<Objection> Objections;
  for (const PlacedFinding &F : place(std::move(Found)))
    if (!F.isSilenced())
      Objections.push_back({fmt::format("{}:{}:{}", F.Path, F.Line, F.Column),
                            F.Message,
                            "write the launch in terms of the tunables"});
  return Objections;
}

} // namespace

std::vector<Objection> hostObjections(const Analysis &Source,
                                      const Review &Seen,
                                      const TunableValues &Values) {
  if (std::ranges::all_of(Values, [&](const auto &V) {
        return V.second == Source.Tunables[V.first].Param.Default;
      }))
    return {};
  Analysis Pinned = Source;
  for (Plan &P : Pinned.Plans)
    for (Parameter &Param : P.Parameters)
      Param.Values = {Param.Default};
  for (const auto &[Index, V] : Values)
    if (const Tunable &T = Source.Tunables[Index]; T.PlanIndex)
      std::ranges::find(Pinned.Plans[*T.PlanIndex].Parameters, T.Param.Name,
                        &Parameter::Name)
          ->Values = {V};
  return launchObjections(Pinned, Seen);
}

std::vector<Objection> possibleHostObjections(const Analysis &Source,
                                              const Review &Seen) {
  return launchObjections(Source, Seen);
}

} // namespace pragmatune
