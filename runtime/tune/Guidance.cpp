#include "runtime/tune/Guidance.h"

#include "runtime/measure/Shape.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/Variant.h"
#include "runtime/space/PlanSpace.h"

#include <algorithm>
#include <set>

namespace pragmatune {
namespace {

using Amount = std::function<std::int64_t(const Point &)>;

/// Bound once, since a model asks about many thousands of points.
Amount amountOf(const ExprText &Text, const Space &Domain,
                const Bindings &Constants) {
  std::vector<Formula::Variable> Variables;
  std::vector<std::vector<Cell>> Cells;
  for (const Parameter &Param : Domain.parameters()) {
    Variables.push_back({Param.Name, Param.Default});
    std::ranges::transform(Param.Values,
                           std::back_inserter(Cells.emplace_back()), toCell);
  }
  return [Bound = Formula(Expr::parse(Text), Constants, Variables),
          Cells](const Point &P) {
    std::vector<Cell> Row(P.size());
    for (std::size_t I = 0; I < P.size(); ++I)
      Row[I] = Cells[I][P[I]];
    return toInteger(Bound.value(Row.data()));
  };
}

ExprText blockCount(const Launch &L) {
  ExprText Product = "1";
  for (const ExprText &Blocks : L.Grid)
    Product += fmt::format(" * ({})", Blocks);
  for (std::size_t I = 0; I < L.Threads.size(); ++I)
    Product += fmt::format(" * ceil_div({}, {})", L.Threads[I],
                           I < L.Block.size() ? L.Block[I] : "1");
  return Product;
}

std::string originOf(const Study &Other, const Study &Own) {
  std::string Text = Other.Kernel + " on " + Other.Device;
  if (!Other.Size.empty())
    Text += ", " + toString(Other.Size);
  if (!Other.Origin.empty())
    Text += ", imported";
  else if (Other.Kernel == Own.Kernel && Other.Fingerprint != Own.Fingerprint)
    Text += ", before an edit";
  return Text;
}

/// Lower is more relevant.
auto distance(const Study &Other, const Study &Own) {
  return std::tuple(Other.Kernel != Own.Kernel, Other.Device != Own.Device,
                    Other.Architecture != Own.Architecture,
                    Other.Size != Own.Size);
}

/// Another kernel is a guide only if this one has all of its tunables.
bool hasAllOf(const Space &Domain, const Prior &Known) {
  return std::ranges::all_of(Known.Parameters, [&](const Parameter &Param) {
    return std::ranges::count(Domain.parameters(), Param.Name,
                              &Parameter::Name) > 0;
  });
}

std::vector<PriorResult> resultsOf(const TunedResult &Tuned) {
  std::vector<TimedConfig> All = Tuned.Finalists;
  All.push_back(Tuned.Best);
  if (Tuned.Default.Values != Tuned.Best.Values)
    All.push_back(Tuned.Default);
  std::vector<PriorResult> Results;
  Results.reserve(All.size());
  for (const TimedConfig &Timed : All)
    Results.push_back({Timed.Values, Timed.Objective.value_or(Timed.TimeMs) *
                                         (Tuned.Maximize ? -1 : 1)});
  return Results;
}

} // namespace

SearchContext launchContext(const Task &T, std::size_t SizeIndex) {
  SearchContext Context{.Domain = T.Domains[SizeIndex],
                        .WarpSize = T.Target.WarpSize};
  const Bindings Constants =
      merged(T.Problems[SizeIndex], deviceBindings(&T.Target));
  const auto Bind = [&](const ExprText &Text) {
    return amountOf(Text, Context.Domain, Constants);
  };
  if (T.Kernels->Launches.empty())
    return Context;
  const Launch &L = T.Kernels->Launches[0];
  std::vector<ExprText> Block = L.Block;
  Block.resize(3, "1");
  Context.Block = [X = Bind(Block[0]), Y = Bind(Block[1]), Z = Bind(Block[2])](
                      const Point &P) { return Extent{X(P), Y(P), Z(P)}; };
  for (const ExprText &Text : {blockCount(L), L.StaticShared, L.DynamicShared})
    if (!Text.empty())
      Context.Amounts.push_back(Bind(Text));
  return Context;
}

std::vector<Prior> gatherPriors(const Study &Own, const Space &Domain,
                                Store &Stored,
                                const std::vector<TunedResult> &Tuned) {
  // Reading every study of a large store would cost more than it saves.
  constexpr std::size_t MostRead = 40;
  std::vector<Study> Others = Stored.studies();
  std::erase_if(Others, [&](const Study &S) { return S.Id == Own.Id; });
  // Those of the tuned file get negative ids, and come after their equals.
  for (std::size_t I = 0; I < Tuned.size(); ++I)
    Others.push_back({.Kernel = Tuned[I].Kernel,
                      .Fingerprint = Tuned[I].Fingerprint,
                      .Device = Tuned[I].Device,
                      .Architecture = Tuned[I].Architecture,
                      .Size = Tuned[I].Size,
                      .Id = -1 - static_cast<std::int64_t>(I)});
  std::erase_if(Others, [&](const Study &S) {
    return isEmulator(S.Device) != isEmulator(Own.Device);
  });
  std::ranges::stable_sort(Others, {},
                           [&](const Study &S) { return distance(S, Own); });
  Others.resize(std::min(Others.size(), MostRead));

  std::vector<Prior> Priors;
  std::set<std::string> Origins;
  for (const Study &Other : Others) {
    const std::string Origin = originOf(Other, Own);
    if (Priors.size() == MaxPriors || Origins.contains(Origin))
      continue;
    std::vector<PriorResult> Results;
    if (Other.Id < 0)
      Results = resultsOf(Tuned[-1 - Other.Id]);
    else
      for (StoredResult &Row : Stored.results(Other.Id))
        Results.push_back({std::move(Row.Values), Row.Cost});
    Prior Known = makePrior(Origin, Results);
    if (Results.size() < 2 || whyUseless(Known, Domain) ||
        (Other.Kernel != Own.Kernel && !hasAllOf(Domain, Known)))
      continue;
    Origins.insert(Origin);
    Priors.push_back(std::move(Known));
  }
  return Priors;
}

} // namespace pragmatune
