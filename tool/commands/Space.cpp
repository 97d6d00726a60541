#include "runtime/exec/Devices.h"
#include "runtime/plan/Expr.h"
#include "runtime/plan/ValueJson.h"
#include "runtime/plan/Variant.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Text.h"
#include "runtime/tune/Format.h"
#include "tool/SourceOptions.h"
#include "tool/commands/Commands.h"
#include "tool/gate/Objection.h"

#include <fmt/format.h>

namespace pragmatune {
namespace {

constexpr std::size_t MostListed = 1'000'000;
/// A few seconds: a count is what this command is for.
constexpr std::uint64_t CountingEffort = 20 * Space::DefaultEffort;

struct SpaceOptions {
  SourceOptions Source;
  std::string Device;
  std::vector<std::string> Problems;
  bool List = false, AsJson = false;
};

struct Summary {
  const Plan &P;
  std::vector<Problem> Problems;
  Space Domain;
  SpaceSize Valid;
  /// The plan's own, and then the device's limits.
  std::vector<std::pair<Restriction, bool>> Applied;
  std::vector<Point> Listed;
  /// Where each tunable's value is written, as in "gemm.cu:12".
  std::map<std::string, std::vector<std::string>> Sites;
};

void addSites(Summary &S, const Analysis &Source,
              std::optional<std::size_t> PlanIndex) {
  for (const Tunable &T : Source.Tunables)
    for (const EditSite &Site : T.Sites)
      if (T.PlanIndex == PlanIndex && Site.Length > 0)
        S.Sites[T.Param.Name].push_back(locationOf({Site.File, Site.Offset}));
}

Summary summarise(const Plan &P, const SpaceOptions &Options) {
  std::optional<DeviceInfo> Found;
  if (!Options.Device.empty() && !P.Launches.empty())
    Found = findDevice(Options.Device, P.Launches[0].Dialect);
  const DeviceInfo *Device = Found ? &*Found : nullptr;
  const std::vector<Problem> Problems = problemsOf(P, Device, Options.Problems);
  Summary S{P, Problems, spaceOf(P, Problems, Device)};
  S.Valid = S.Domain.size(CountingEffort);
  for (const Restriction &R : P.Restrictions)
    S.Applied.emplace_back(R, false);
  for (const Constraint &C : S.Domain.constraints()) {
    const auto Known = std::ranges::find_if(S.Applied, [&](const auto &Entry) {
      return Entry.first.Condition == C.Rule.Condition &&
             Entry.first.Origin == C.Rule.Origin;
    });
    if (Known == S.Applied.end())
      S.Applied.emplace_back(C.Rule, true);
    else
      Known->second = true;
  }
  if (!Options.List)
    return S;
  std::optional<std::vector<Point>> Points = S.Domain.list(MostListed);
  if (!Points)
    fail("--list shows at most {} configurations, and '{}' has more",
         MostListed, P.Name);
  S.Listed = std::move(*Points);
  return S;
}

Json jsonOf(const Summary &S, bool List) {
  Json Kernel = {{"name", S.P.Name},
                 {"parameters", Json::array()},
                 {"restrictions", Json::array()},
                 {"problems", Json::array()},
                 {"cartesian", countJson(S.Domain.cartesian())},
                 {"valid", countJson(S.Valid.Count)},
                 {"exact", S.Valid.Exact}};
  for (const Parameter &Param : S.P.Parameters) {
    Json Values = Json::array();
    for (const Value &V : Param.Values)
      Values.push_back(toJson(V));
    Kernel["parameters"].push_back(
        {{"name", Param.Name},
         {"values", std::move(Values)},
         {"default", toJson(Param.Default)},
         {"sites", S.Sites.contains(Param.Name) ? S.Sites.at(Param.Name)
                                                : std::vector<std::string>()}});
  }
  for (const auto &[R, Applied] : S.Applied)
    Kernel["restrictions"].push_back({{"text", R.Text},
                                      {"origin", R.Origin},
                                      {"location", R.Location},
                                      {"applied", Applied}});
  if (!S.P.Problems.empty())
    for (const Problem &Sizes : S.Problems)
      Kernel["problems"].push_back(toJson(Sizes));
  if (List) {
    Json &Listed = Kernel["configurations"] = Json::array();
    for (const Point &At : S.Listed)
      Listed.push_back(toJson(S.P.Parameters, S.Domain.config(At)));
  }
  return Kernel;
}

std::string abridged(const std::vector<Value> &Values) {
  constexpr std::size_t MostShown = 12, Leading = 3;
  std::vector<std::string> Texts;
  for (std::size_t I = 0; I < Values.size(); ++I)
    if (Values.size() <= MostShown || I < Leading || I + 1 == Values.size())
      Texts.push_back(toString(Values[I]));
    else if (I == Leading)
      Texts.emplace_back("...");
  return fmt::format("{}", fmt::join(Texts, ", "));
}

void print(const Summary &S) {
  fmt::print("{}: {}{:.0Lf} of {:.0Lf} configurations are valid\n",
             S.P.Name.empty() ? "(no kernel)" : S.P.Name,
             S.Valid.Exact ? "" : "about ", S.Valid.Count,
             S.Domain.cartesian());
  std::vector<std::vector<std::string>> Rows = {
      {"tunable", "default", "count", "values"}};
  for (const Parameter &Param : S.P.Parameters)
    Rows.push_back({Param.Name, toString(Param.Default),
                    std::to_string(Param.Values.size()),
                    abridged(Param.Values)});
  if (Rows.size() > 1)
    fmt::print("\n{}", formatTable(Rows, "lrrl"));
  Rows = {{"tunable", "is written at"}};
  for (const Parameter &Param : S.P.Parameters)
    if (const auto Found = S.Sites.find(Param.Name); Found != S.Sites.end())
      Rows.push_back(
          {Param.Name, fmt::format("{}", fmt::join(Found->second, ", "))});
  if (Rows.size() > 1)
    fmt::print("\n{}", formatTable(Rows, "l"));
  Rows = {{"restriction", "origin", "where"}};
  for (const auto &[R, Applied] : S.Applied)
    Rows.push_back(
        {R.Text, R.Origin,
         R.Location +
             (Applied || S.P.Name.empty() ? "" : " (applies with --device)")});
  if (Rows.size() > 1)
    fmt::print("\n{}", formatTable(Rows, "l"));
  Rows.clear();
  for (const Problem &Sizes : S.Problems)
    if (!Sizes.empty())
      Rows.push_back({"problem", toString(Sizes)});
  if (!Rows.empty())
    fmt::print("\n{}", formatTable(Rows, "l"));
}

void printUnattached(const Plan &P) {
  std::vector<std::string> Names;
  std::ranges::transform(P.Parameters, std::back_inserter(Names),
                         &Parameter::Name);
  fmt::print("No described kernel uses {}.\n", fmt::join(Names, ", "));
}

int run(const SpaceOptions &Options) {
  Analysis Source = Options.Source.analyze();
  if (!Source.Unattached.Parameters.empty())
    Source.Plans.push_back(Source.Unattached);
  checkProblemOverrides(Source.Plans, Options.Problems);
  std::vector<Summary> All;
  All.reserve(Source.Plans.size());
  for (const Plan &P : Source.Plans)
    addSites(All.emplace_back(summarise(P, Options)), Source,
             P.Launches.empty() ? std::nullopt
                                : std::optional(&P - Source.Plans.data()));

  Json Kernels = Json::array();
  for (const Summary &S : All) {
    if (Options.AsJson) {
      Kernels.push_back(jsonOf(S, Options.List));
      continue;
    }
    if (&S != All.data())
      fmt::print("\n");
    if (!Options.List && S.P.Launches.empty() && All.size() > 1)
      printUnattached(S.P);
    else if (!Options.List)
      print(S);
    else if (All.size() > 1)
      fmt::print("{}:\n", S.P.Name.empty() ? "(no kernel)" : S.P.Name);
    for (const Point &At : S.Listed)
      fmt::print("{}\n", describe(S.P.Parameters, S.Domain.config(At)));
  }
  if (Options.AsJson)
    printJson({{"kernels", Kernels}});
  std::fflush(stdout);
  for (const Summary &S : All)
    requireNonEmpty(S.Domain,
                    S.P.Name.empty() ? Options.Source.Files[0] : S.P.Name);
  return 0;
}

} // namespace

Command spaceCommand() {
  const auto Options = std::make_shared<SpaceOptions>();
  Command C{
      .Name = "space",
      .Summary = "Shows the parameter space.",
      .Example = "pragmatune space saxpy.cu\n"
                 "pragmatune space gemm.cl --list --device opencl:0",
      .Options = {{"--list", "", "Print every valid configuration",
                   &Options->List},
                  {"--device", "DEVICE",
                   "Apply its limits, and the restrictions on device.*",
                   &Options->Device},
                  {"--problem", "NAME=SIZE",
                   "Use this size, not the declared ones", &Options->Problems},
                  {"--json", "", "Print JSON", &Options->AsJson}},
      .Run = [Options] { return run(*Options); }};
  Options->Source.addTo(C);
  return C;
}

} // namespace pragmatune
