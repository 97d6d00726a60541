#include "tool/header/Table.h"

#include "runtime/plan/CompiledSizes.h"
#include "runtime/plan/Variant.h"
#include "runtime/support/Error.h"
#include "tool/Defaults.h"
#include "tool/gate/ResultChecks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pragmatune {
namespace {

using Results = std::vector<TunedResult>;
using Basis = Choice::Basis;

/// Returns whether the gate passes what Chosen draws on, and else says why not.
bool passes(const Gate &Checks, const Plan &P, const Choice &Chosen,
            const Results &All, const std::string &Target,
            const BuildOptions &Build) {
  const Objections Raised =
      Chosen.Used.empty()
          ? Objections()
          : checkResults(P, Chosen, All, Target, Checks.locate(P),
                         commandLine("tune", Checks.Options, {}));
  if (!Raised.empty())
    Build.lack(describe(
        fmt::format("the header leaves out the results of '{}' for {}:", P.Name,
                    Target),
        Raised));
  return Raised.empty();
}

/// The results that Targets draw on, less those that no longer hold.
Results usable(const Gate &Checks, const Plan &P,
               const std::vector<std::string> &Targets,
               const BuildOptions &Build) {
  const Results All = readTunedResults(P);
  Results Current, Used;
  std::set<std::string> Stale;
  for (const TunedResult &R : All)
    Stale.insert(R.Device);
  for (const TunedResult &R : applicableResults(P, All))
    Stale.erase(R.Device);
  for (TunedResult &R : applicableResults(P, All)) {
    if (!whyOutside(P, R.Best.Values, {R.Size}).empty()) {
      Stale.insert(R.Device);
      continue;
    }
    std::erase_if(R.Finalists, [&](const TimedConfig &C) {
      return !whyOutside(P, C.Values, {R.Size}).empty();
    });
    if (!whyOutside(P, R.Default.Values, {R.Size}).empty())
      R.Default = R.Best;
    Current.push_back(std::move(R));
  }
  bool Misses = Targets.empty(), Refused = false;
  for (const std::string &Target : Targets) {
    const Choice Chosen = choose(P, Current, Target);
    Misses |=
        Chosen.From != Basis::Device && Chosen.From != Basis::Architecture;
    fmt::print(stderr, "{}: using {}\n", P.Name, Chosen.Reason);
    if (!passes(Checks, P, Chosen, All, Target, Build)) {
      Refused = true;
      continue;
    }
    for (const TunedResult &R : Chosen.Used)
      if (!std::ranges::count(Used, R))
        Used.push_back(R);
  }
  if (Targets.empty())
    std::ranges::copy_if(
        Current, std::back_inserter(Used),
        [](const TunedResult &R) { return !isEmulator(R.Device); });
  // The look-up gives each device and size its own winner.
  for (const TunedResult &R : Results(Used)) {
    Choice Own{.Values =
                   completed(P, R.Best.Values).value_or(defaultConfig(P))};
    std::ranges::copy_if(
        Used, std::back_inserter(Own.Used),
        [&](const TunedResult &Other) { return Other.Device == R.Device; });
    if (passes(Checks, P, Own, All, R.Device, Build))
      continue;
    Refused = true;
    std::erase_if(Used, [&](const TunedResult &Other) {
      return Other.Device == R.Device;
    });
  }
  if (!Stale.empty() && Misses)
    Build.lack(fmt::format(
        "the results for '{}' on {} are stale, and are left out; tune it again",
        P.Name, fmt::join(Stale, ", ")));
  else if (Used.empty() && !Refused)
    Build.lack(fmt::format("'{}' has no results for a GPU or an OpenCL device, "
                           "and keeps the source's defaults",
                           P.Name));
  return Used;
}

/// Returns whether R has Values as no worse than the default, beyond noise.
bool isNoSlower(const TunedResult &R, const Config &Values) {
  constexpr double Noise = 0.02;
  const TimedConfig *Timed = R.find(Values);
  return Timed && R.cost(*Timed) <=
                      R.cost(R.Default) + Noise * std::abs(R.cost(R.Default));
}

class Tabulator {
public:
  Tabulator(HeaderTable &Table, Results Used)
      : Table(Table), P(Table.Kernels), Used(std::move(Used)) {
    for (const TunedResult &R : this->Used) {
      Devices[R.Device] = baseArchitecture(R.Architecture);
      if (!R.Architecture.empty() && !isEmulator(R.Device))
        Architectures.emplace(baseArchitecture(R.Architecture));
    }
  }

  /// Gives every configuration that some target is built with.
  std::vector<Config> chooseBuilds(const std::string &Only) {
    Table.Fallback = chooseBuild(Only.empty() ? "portable" : Only).Values;
    std::vector<Config> Builds = {Table.Fallback};
    if (Only.empty() && Table.isOpenCL())
      for (const auto &[Device, Architecture] : Devices)
        Builds.push_back(chooseBuild(Device).Values);
    else if (Only.empty())
      for (const std::string &Name : Architectures)
        if (const Choice Chosen = chooseBuild(Name);
            Chosen.From == Basis::Architecture && isSelectable(Name))
          Builds.push_back(Table.ByArchitecture[Name] = Chosen.Values);
    return Builds;
  }

  void addEntries(const std::string &Only) {
    for (const auto &[Device, Architecture] : Devices)
      add(Basis::Device, Device, Architecture, Device);
    for (const std::string &Name : Architectures)
      add(Basis::Architecture, Name, Name, Name);
    add(Basis::Portable, "portable", "", isEmulator(Only) ? Only : "portable");
    Table.Entries.push_back(
        {Basis::Defaults, "default", "", {}, defaultConfig(P)});
  }

private:
  /// Values that are compiled in serve every size, so none may get slower.
  Choice chooseBuild(const std::string &Target) const {
    Choice Best = choose(P, Used, Target);
    if (Table.compiled(Best.Values).empty())
      return Best;
    const Choice Safe = choose(P, Used, Target, [&](const Config &Values) {
      return std::ranges::all_of(Best.Used, [&](const TunedResult &R) {
        return std::ranges::count(Best.Used, R.Device, &TunedResult::Device) ==
                   1 ||
               isNoSlower(R, Values);
      });
    });
    return Safe.From == Basis::Defaults ? Best : Safe;
  }

  /// Returns whether no tuned size of Device lies between A and B.
  bool areNeighbours(const std::string &Device, const Problem &A,
                     const Problem &B) const {
    return A != B && compiledPart(P, A) == compiledPart(P, B) &&
           std::ranges::none_of(Used, [&](const TunedResult &R) {
             return R.Device == Device && R.Size != A && R.Size != B &&
                    std::ranges::all_of(R.Size, [&](const auto &Entry) {
                      const auto &[Name, V] = Entry;
                      return std::min(A.at(Name), B.at(Name)) <= V &&
                             V <= std::max(A.at(Name), B.at(Name));
                    });
           });
  }

  /// Returns HeaderEntry::SlowerAt, for what was chosen from the results
  /// AtSize.
  std::vector<Problem> slowerAt(const Config &Values,
                                const Results &AtSize) const {
    std::set<Problem> Sizes;
    for (const TunedResult &Own : AtSize)
      for (const TunedResult &R : Used)
        if (R.Device == Own.Device &&
            areNeighbours(R.Device, Own.Size, R.Size) && !isNoSlower(R, Values))
          Sizes.insert(R.Size);
    return {Sizes.begin(), Sizes.end()};
  }

  /// Whether device code can tell that it is compiled for it.
  static bool isSelectable(const std::string &Name) {
    return (Name.starts_with("sm_") || Name.starts_with("gfx")) &&
           Name.size() > 3 &&
           Name.find_first_not_of("0123456789abcdef", 3) == std::string::npos;
  }

  void add(Basis From, const std::string &Name, const std::string &Architecture,
           const std::string &Target) {
    const auto Own = Table.ByArchitecture.find(Architecture);
    const Config Built = Table.compiled(
        Own == Table.ByArchitecture.end() ? Table.Fallback : Own->second);
    std::map<Problem, Results> BySize;
    for (const TunedResult &R : Used)
      if (auto Left = narrowed(
              R, [&](const Config &C) { return Table.compiled(C) == Built; }))
        BySize[R.Size].push_back(std::move(*Left));
    for (const auto &[Size, AtSize] : BySize) {
      const auto Add = [&](const Choice &Chosen, bool OnlyAtSize,
                           std::vector<Problem> SlowerAt = {}) {
        if (Chosen.From == From ||
            (From == Basis::Portable && Chosen.From == Basis::Device))
          Table.Entries.push_back(
              {From, Name, Architecture, Size, Chosen.Values, OnlyAtSize,
               From == Basis::Portable &&
                   std::ranges::all_of(Chosen.Used, &TunedResult::OnCpu),
               std::move(SlowerAt)});
      };
      const Choice Best = choose(P, AtSize, Target);
      const auto NeverFailed = [&](const Config &Values) {
        return std::ranges::none_of(Used, [&](const TunedResult &R) {
          return std::ranges::count(Best.Used, R.Device,
                                    &TunedResult::Device) &&
                 hasFailed(P, R, Values);
        });
      };
      const Choice Safe = choose(P, AtSize, Target, [&](const Config &Values) {
        // The narrowed results no longer know the default.
        return NeverFailed(Values) && slowerAt(Values, Best.Used).empty() &&
               std::ranges::all_of(Used, [&](const TunedResult &R) {
                 return R.Size != Size ||
                        std::ranges::count(Best.Used, R.Device,
                                           &TunedResult::Device) == 0 ||
                        isNoSlower(R, Values);
               });
      });
      const bool HasSafe = Safe.From != Basis::Defaults;
      Add(Best, !NeverFailed(Best.Values),
          HasSafe ? slowerAt(Best.Values, Best.Used) : std::vector<Problem>());
      if (HasSafe ? Safe.Values != Best.Values : !NeverFailed(Best.Values))
        Add(HasSafe ? Safe : choose(P, AtSize, Target, NeverFailed), false);
    }
  }

  HeaderTable &Table;
  const Plan &P;
  const Results Used;
  std::map<std::string, std::string> Devices;
  std::set<std::string> Architectures;
};

/// Whether the header can give the kernels the values of Builds. Throws where
/// no one build of the source could have them.
bool canApply(HeaderTable &Table, const std::vector<Config> &Builds) {
  std::set<const Tunable *> Changed;
  for (const Tunable *T : Table.Tunables)
    for (const Config &Values : Builds) {
      const std::string &Name = T->Param.Name;
      if (Values.at(Name) != T->Param.Default)
        Changed.insert(T);
      if (Values.at(Name) != Builds[0].at(Name))
        Table.Varying.insert(Name);
    }
  const bool Overrides = std::ranges::any_of(
      Changed, [](const Tunable *T) { return T->Use.Overridable; });
  std::string Obstacles;
  for (const Tunable *T : Table.Tunables) {
    const bool Varies = Table.Varying.contains(T->Param.Name);
    const bool Stuck = Changed.contains(T) && !T->Use.Overridable;
    std::string Why;
    if (Stuck && T->Use.InKernel)
      Why = "a header cannot override its definition; make it a macro under "
            "'#ifndef', or a template argument in 'kernel(...)'";
    else if (T->Use.OnHost && Overrides && (Stuck || Varies))
      Why = "host code reads it and would not see the device's value; launch "
            "with the header's look-up instead";
    if (!Why.empty() && Varies)
      fail("{}: '{}' differs between targets, but {}. With one --target, it "
           "need not differ",
           T->Location, T->Param.Name, Why);
    if (!Why.empty())
      Obstacles +=
          fmt::format("{}: warning: '{}' is tuned to another value, but {}\n",
                      T->Location, T->Param.Name, Why);
  }
  if (!Obstacles.empty())
    fmt::print(stderr,
               "{}note: the header only lists the values of '{}'; 'pragmatune "
               "rewrite' would apply them\n",
               Obstacles, Table.Kernels.Name);
  return Obstacles.empty();
}

/// Only a macro that the header overrides can reach the program's own launches.
Objections checkMacros(const Gate &Checks, std::size_t PlanIndex,
                       const HeaderTable &Table) {
  std::set<TunableValues> Seen;
  for (const HeaderEntry &Entry : Table.Entries) {
    TunableValues Macros = valuesFor(Checks.Source, PlanIndex, Entry.Values);
    std::erase_if(Macros, [&](const auto &Each) {
      return !Checks.Source.Tunables[Each.first].Use.Overridable;
    });
    if (Seen.insert(Macros).second)
      if (Objections Raised = Checks.check(Macros); !Raised.empty())
        return Raised;
  }
  return {};
}

HeaderTable fill(const Gate &Checks, std::size_t PlanIndex,
                 const HeaderTable &Empty, Results Used,
                 const std::string &Only, const BuildOptions &Build) {
  HeaderTable Table = Empty;
  Tabulator Filler(Table, std::move(Used));
  if (!canApply(Table, Filler.chooseBuilds(Only)))
    return Table;
  Filler.addEntries(Only);
  const Objections Raised = checkMacros(Checks, PlanIndex, Table);
  if (Raised.empty())
    return Table;
  Build.lack(
      describe(fmt::format("the header keeps the source's values of '{}':",
                           Table.Kernels.Name),
               Raised));
  return fill(Checks, PlanIndex, Empty, {}, Only, Build);
}

/// Returns those of Size's values that `#if` can test.
Problem macroPart(const Plan &P, const Problem &Size) {
  Problem Macros = compiledPart(P, Size);
  std::erase_if(Macros, [&](const auto &Entry) {
    return std::holds_alternative<std::string>(Entry.second) ||
           isTemplateArgument(P, Entry.first);
  });
  return Macros;
}

} // namespace

Config HeaderTable::compiled(const Config &Values) const {
  Config Fixed;
  for (const Tunable *T : Tunables)
    if (T->Use.InKernel && !(isOpenCL() && T->Use.Overridable)) {
      const auto Given = Values.find(T->Param.Name);
      Fixed[T->Param.Name] = Given == Values.end()
                                 ? T->Param.Default
                                 : convertLike(Given->second, T->Param.Default)
                                       .value_or(Given->second);
    }
  return Fixed;
}

std::vector<HeaderTable> tabulate(const Gate &Checks, std::size_t PlanIndex,
                                  const std::vector<std::string> &Targets,
                                  const BuildOptions &Build) {
  const Analysis &Source = Checks.Source;
  HeaderTable Table{Source.Plans[PlanIndex]};
  for (const Tunable &T : Source.Tunables)
    if (T.PlanIndex == PlanIndex)
      Table.Tunables.push_back(&T);
  const std::string Only = Targets.size() == 1 ? Targets[0] : "";
  // An OpenCL host passes such sizes to the look-up, as it does the others.
  std::map<Problem, Results, std::greater<>> ByMacros;
  ByMacros[{}];
  for (TunedResult &R : usable(Checks, Table.Kernels, Targets, Build))
    ByMacros[Table.isOpenCL() ? Problem() : macroPart(Table.Kernels, R.Size)]
        .push_back(std::move(R));
  std::vector<HeaderTable> Tables;
  for (auto &[Macros, Used] : ByMacros) {
    Table.MacroSizes = Macros;
    Tables.push_back(
        fill(Checks, PlanIndex, Table, std::move(Used), Only, Build));
  }
  return Tables;
}

} // namespace pragmatune
