#include "tool/lint/Checks.h"

#include "runtime/measure/Shape.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/Uses.h"
#include "runtime/plan/Variant.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Text.h"
#include "tool/lint/Assumptions.h"
#include "tool/lint/Spaces.h"

#include <fmt/format.h>

#include <algorithm>

namespace pragmatune {

FileRange LintedFile::locate(const std::string &Location,
                             std::string_view Word) const {
  const std::size_t Colon = Location.rfind(':');
  FileRange Result{std::filesystem::canonical(Location.substr(0, Colon))};
  const std::string Text = withLineFeeds(Source.Contents.at(Result.File));
  const std::string_view Bytes = Text;
  for (int Line = std::stoi(Location.substr(Colon + 1)); Line > 1; --Line)
    Result.Offset = Bytes.find('\n', Result.Offset) + 1;
  const std::string_view Line = Bytes.substr(
      Result.Offset, Bytes.find('\n', Result.Offset) - Result.Offset);
  const auto InWord = [&](std::size_t At) {
    return At < Line.size() &&
           (std::isalnum(static_cast<unsigned char>(Line[At])) ||
            Line[At] == '_');
  };
  for (std::size_t At = Line.find(Word); At != Line.npos;
       At = Line.find(Word, At + 1))
    if (!InWord(At - 1) && !InWord(At + Word.size()))
      return {Result.File, Result.Offset + At, Word.size()};
  return Result;
}

FileRange LintedFile::locate(const Tunable &T) const {
  return locate(T.Location, T.Use.Identifier);
}

FileRange LintedFile::locate(const Plan &P) const {
  return P.Launches.empty() ? locate(Source.Tunables.at(0))
                            : Seen.Kernels.at(P.Launches[0].Kernel);
}

std::vector<const Plan *> LintedFile::plans() const {
  std::vector<const Plan *> All;
  All.reserve(Source.Plans.size() + 1);
  for (const Plan &P : Source.Plans)
    All.push_back(&P);
  All.push_back(&Source.Unattached);
  return All;
}

/// Returns whether the space has a configuration that changes the count of A at
/// a declared size.
static bool hasVaryingSize(const Plan &P, const Argument &A) try {
  const std::set<std::string> Names = namesIn(A.Count);
  if (std::ranges::none_of(P.Parameters, [&](const Parameter &Param) {
        return Names.contains(Param.Name);
      }))
    return false;
  const Space Domain = declaredSpace(P);
  for (const Problem &Size : problemsOf(P, nullptr)) {
    const Value Count = evaluate(A.Count, merged(defaultConfig(P), Size));
    // Changing one tunable at a time also answers for a space of any size.
    for (const Parameter &Param : P.Parameters)
      for (const Value &V :
           Names.contains(Param.Name) ? Param.Values : std::vector<Value>()) {
        Config Changed = defaultConfig(P);
        Changed[Param.Name] = V;
        if (evaluate(A.Count, merged(Changed, Size)) != Count &&
            !Domain.firstBroken(Changed))
          return true;
      }
    if (counterexample(
            Domain,
            {{fmt::format("({}) == {}", A.Count, toString(Count))}, Size}))
      return true;
  }
  return false;
} catch (const Error &) {
  return false;
}

void findUnusedParams(const LintedFile &File) {
  for (const Tunable &T : File.Source.Tunables)
    // With no description, the host's launch may be what uses it.
    if (const TunableUse &Use = T.Use;
        Use.BesideKernel && !Use.InKernel && !Use.InLaunch &&
        !(Use.OnHost && File.Source.Plans.empty()))
      File.Found.push_back(
          {"unused-param", File.locate(T),
           fmt::format("'{}' reaches neither device code nor a launch",
                       T.Param.Name)});
}

std::vector<UnmeasuredKernel> unmeasuredKernels(const Analysis &Source) {
  std::map<std::string, std::vector<const Tunable *>> ByKernel;
  for (const Tunable &T : Source.Tunables)
    if (T.PlanIndex)
      for (const std::string &Kernel : T.UnmeasuredKernels)
        ByKernel[Kernel].push_back(&T);
  std::vector<UnmeasuredKernel> Found;
  for (const auto &[Kernel, Tunables] : ByKernel) {
    std::string Names;
    for (const Tunable *T : Tunables)
      Names += fmt::format("{}'{}'",
                           T == Tunables.front()  ? ""
                           : T == Tunables.back() ? " and "
                                                  : ", ",
                           T->Param.Name);
    Found.push_back(
        {Tunables[0], fmt::format("{} also change{} '{}'", Names,
                                  Tunables.size() == 1 ? "s" : "", Kernel)});
  }
  return Found;
}

void findUnmeasuredKernels(const LintedFile &File) {
  for (const UnmeasuredKernel &Kernel : unmeasuredKernels(File.Source))
    File.Found.push_back(
        {"unmeasured-kernel", File.locate(*Kernel.First),
         Kernel.Message + ", which has no launch description"});
}

void findVaryingOutputs(const LintedFile &File) {
  for (const Plan &P : File.Source.Plans)
    for (const Launch &L : P.Launches)
      for (const Argument &A : L.Arguments)
        if (L.Answer.Entry.empty() && A.How == Passing::Buffer &&
            (A.Use == Role::Out || A.Use == Role::InOut) &&
            A.Types.size() == 1 && hasVaryingSize(P, A))
          File.Found.push_back(
              {"varying-output", File.Seen.Kernels.at(L.Kernel),
               fmt::format(
                   "the size of '{}' follows a tunable, so the default's "
                   "output cannot check it; give a reference(...), or a "
                   "driver that finishes the result and calls 'expect'",
                   A.Name)});
}

const std::vector<LintCheck> &lintChecks() {
  static const std::vector<LintCheck> Table = {
      {"annotation",
       "A mistake in the pragmas, or in the code that they describe"},
      {"placeholder", "A value that annotate left to fill in"},
      {"unused-param", "A tunable that reaches no kernel or launch",
       findUnusedParams},
      {"default-outside-space",
       "A value in the source that is not in the space", findDefaultsOutside},
      {"redundant-restriction", "A restriction that excludes nothing",
       findRedundantRestrictions},
      {"dead-value", "A value that no valid configuration has", findDeadValues},
      {"launch-mismatch", "A host launch that differs from the annotation"},
      {"host-allocation", "A host allocation that is too small for a buffer"},
      {"shared-opt-in", "Shared memory that the host does not ask for"},
      {"cluster-opt-in", "Large clusters that the host does not ask for"},
      {"second-definition", "A copy of a tunable that a rewrite leaves behind"},
      {"mark-mismatch", "A marked literal that has another value"},
      {"host-copy", "A work size in a declared host that does not follow"},
      {"varying-output",
       "An output whose size follows a tunable, with nothing to check it",
       findVaryingOutputs},
      {"launch-bounds", "A literal bound that cuts off part of the space",
       findLiteralBounds},
      {"device-limit", "Threads or shared memory beyond a target's limits",
       findDeviceLimits},
      {"power-of-two", "A halving loop or a mask that gets no power of two"},
      {"grid-coverage", "A grid that leaves part of a size out"},
      {"warp-size", "32 as the warp size on a device with 64 lanes",
       dropWarpSizeFor32Lanes},
      {"unroll-macro", "A macro in '#pragma unroll', which nvcc rejects"},
      {"overridden-param",
       "A flag or an argument that overrides a baked value"},
      {"unmeasured-kernel",
       "A tunable that changes a kernel with no launch description",
       findUnmeasuredKernels},
      {"stale-results", "Results that no longer match the source",
       findStaleResults},
      {"huge-space", "A space far beyond the budget", findHugeSpaces},
  };
  return Table;
}

void runChecks(const LintedFile &File, const std::set<std::string> &Chosen) {
  for (const Assumption &Assumed : File.Seen.Assumptions)
    if (Chosen.contains(Assumed.IfBroken.Check))
      if (std::optional<Finding> Broken =
              testInSpace(planOf(File.Source, Assumed), Assumed))
        File.Found.push_back(std::move(*Broken));
  for (const LintCheck &Check : lintChecks())
    if (Check.Run && Chosen.contains(std::string(Check.Name)))
      Check.Run(File);
}

} // namespace pragmatune
