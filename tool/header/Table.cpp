#include "tool/header/Table.h"

#include "runtime/plan/Variant.h"
#include "runtime/support/Error.h"
#include "tool/rewrite/Winners.h"

#include <fmt/format.h>

#include <algorithm>

namespace pragmatune {
namespace {

using Results = std::vector<TunedResult>;
using Basis = Choice::Basis;

/// The results that Targets draw on, less those that no longer hold.
Results usable(const Plan &P, const std::vector<std::string> &Targets,
               const BuildOptions &Build) {
  Results Current, Used;
  std::set<std::string> Stale;
  for (TunedResult &R : readTunedResults(P)) {
    if (R.Fingerprint != P.Fingerprint ||
        !whyOutside(P, R.Best.Values, {R.Size}).empty()) {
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
  bool Misses = Targets.empty();
  for (const std::string &Target : Targets) {
    const Choice Chosen = choose(P, Current, Target);
    Misses |=
        Chosen.From != Basis::Device && Chosen.From != Basis::Architecture;
    fmt::print(stderr, "{}: using {}\n", P.Name, Chosen.Reason);
    for (const TunedResult &R : Chosen.Used)
      if (std::ranges::none_of(Used, [&](const TunedResult &Other) {
            return Other.Device == R.Device && Other.Size == R.Size;
          }))
        Used.push_back(R);
  }
  if (Targets.empty())
    std::ranges::copy_if(
        Current, std::back_inserter(Used),
        [](const TunedResult &R) { return R.Device != "cpu"; });
  if (!Stale.empty() && Misses)
    Build.lack(fmt::format(
        "the results for '{}' on {} are stale, and are left out; tune it again",
        P.Name, fmt::join(Stale, ", ")));
  else if (Used.empty())
    Build.lack(fmt::format("'{}' has no results for a GPU or an OpenCL device, "
                           "and keeps the source's defaults",
                           P.Name));
  return Used;
}

class Tabulator {
public:
  Tabulator(HeaderTable &Table, Results Used)
      : Table(Table), P(Table.Kernels), Used(std::move(Used)) {
    for (const TunedResult &R : this->Used) {
      Devices[R.Device] = baseArchitecture(R.Architecture);
      if (!R.Architecture.empty() && R.Device != "cpu")
        Architectures.emplace(baseArchitecture(R.Architecture));
    }
  }

  /// Gives every configuration that some target is built with.
  std::vector<Config> chooseBuilds(const std::string &Only) {
    Table.Fallback = choose(P, Used, Only.empty() ? "portable" : Only).Values;
    std::vector<Config> Builds = {Table.Fallback};
    if (Only.empty() && Table.isOpenCL())
      for (const auto &[Device, Architecture] : Devices)
        Builds.push_back(choose(P, Used, Device).Values);
    else if (Only.empty())
      for (const std::string &Name : Architectures)
        if (const Choice Chosen = choose(P, Used, Name);
            Chosen.From == Basis::Architecture && isSelectable(Name))
          Builds.push_back(Table.ByArchitecture[Name] = Chosen.Values);
    return Builds;
  }

  void addEntries(const std::string &Only) {
    for (const auto &[Device, Architecture] : Devices)
      add(Basis::Device, Device, Architecture, Device);
    for (const std::string &Name : Architectures)
      add(Basis::Architecture, Name, Name, Name);
    add(Basis::Portable, "portable", "", Only == "cpu" ? Only : "portable");
    Table.Entries.push_back(
        {Basis::Defaults, "default", "", {}, defaultConfig(P)});
  }

private:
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
    for (const auto &[Size, AtSize] : BySize)
      if (const Choice Chosen = choose(P, AtSize, Target);
          Chosen.From == From ||
          (From == Basis::Portable && Chosen.From == Basis::Device))
        Table.Entries.push_back(
            {From, Name, Architecture, Size, Chosen.Values});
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

HeaderTable tabulate(const Analysis &Source, std::size_t PlanIndex,
                     const std::vector<std::string> &Targets,
                     const BuildOptions &Build) {
  HeaderTable Table{Source.Plans[PlanIndex]};
  for (const Tunable &T : Source.Tunables)
    if (T.PlanIndex == PlanIndex)
      Table.Tunables.push_back(&T);
  const std::string Only = Targets.size() == 1 ? Targets[0] : "";
  Tabulator Filler(Table, usable(Table.Kernels, Targets, Build));
  if (canApply(Table, Filler.chooseBuilds(Only)))
    Filler.addEntries(Only);
  return Table;
}

} // namespace pragmatune
