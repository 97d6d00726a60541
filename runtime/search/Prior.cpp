#include "runtime/search/Prior.h"

#include "runtime/search/Sampler.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pragmatune {
namespace {

/// One of a prior's parameters in the terms of the space.
struct Translation {
  std::size_t From, To;
  std::vector<std::optional<std::uint32_t>> Positions;
};

std::vector<std::optional<std::uint32_t>> translate(const Parameter &From,
                                                    const Parameter &To) {
  std::map<Value, std::uint32_t> Index;
  for (std::size_t I = 0; I < To.Values.size(); ++I)
    Index.emplace(To.Values[I], I);
  std::vector<std::optional<std::uint32_t>> Positions;
  for (const Value &V : From.Values) {
    const auto Found = Index.find(convertLike(V, To.Values[0]).value_or(V));
    Positions.push_back(Found == Index.end() ? std::nullopt
                                             : std::optional(Found->second));
  }
  return Positions;
}

std::string nameList(const std::vector<Parameter> &Parameters) {
  std::string List;
  for (const Parameter &P : Parameters)
    if (P.Values.size() > 1)
      List += (List.empty() ? "" : ", ") + P.Name;
  return List.empty() ? "nothing" : List;
}

} // namespace

Prior makePrior(std::string Origin, const std::vector<PriorResult> &Results) {
  Prior Made{.Origin = std::move(Origin)};
  if (Results.empty())
    return Made;
  for (const PriorResult &R : Results)
    Made.Results.push_back(
        {{}, R.Cost && std::isfinite(*R.Cost) ? *R.Cost : Failed});
  for (const auto &First : Results[0].Values) {
    const std::string &Name = First.first;
    if (!std::ranges::all_of(Results, [&](const PriorResult &R) {
          return R.Values.contains(Name);
        }))
      continue;
    Parameter Column{.Name = Name, .Default = First.second};
    std::map<Value, std::uint32_t> Positions;
    for (std::size_t I = 0; I < Results.size(); ++I) {
      const Value &V = Results[I].Values.at(Name);
      const auto [Found, New] = Positions.try_emplace(V, Positions.size());
      if (New)
        Column.Values.push_back(V);
      Made.Results[I].Where.push_back(Found->second);
    }
    Made.Parameters.push_back(std::move(Column));
  }
  return Made;
}

Overlap overlap(const Prior &Known, const Space &Domain) {
  Overlap Result;
  std::vector<Translation> Translations;
  for (const Parameter &To : Domain.parameters()) {
    const auto From =
        std::ranges::find(Known.Parameters, To.Name, &Parameter::Name);
    const bool Shared = To.Values.size() > 1 && From != Known.Parameters.end();
    if (Shared)
      Translations.push_back({std::size_t(From - Known.Parameters.begin()),
                              Result.Shared.size(), translate(*From, To)});
    Result.Shared.push_back(Shared);
  }
  if (Translations.empty())
    return Result;

  for (const Outcome &Theirs : Known.Results) {
    Point P(Result.Shared.size());
    const auto Place = [&](const Translation &T) {
      const auto Position = T.Positions[Theirs.Where[T.From]];
      P[T.To] = Position.value_or(0);
      return Position.has_value();
    };
    if (std::ranges::all_of(Translations, Place))
      Result.Results.push_back({std::move(P), Theirs.Cost});
  }
  std::ranges::sort(Result.Results);
  PointSet Seen;
  std::erase_if(Result.Results,
                [&](const Outcome &O) { return !Seen.insert(O.Where).second; });
  return Result;
}

std::optional<std::string> whyUseless(const Prior &Known, const Space &Domain) {
  const Overlap Common = overlap(Known, Domain);
  if (Common.isUseful())
    return std::nullopt;
  if (std::ranges::count(Common.Shared, true) == 0)
    return fmt::format("its parameters do not overlap: it varies {}, and the "
                       "space varies {}",
                       nameList(Known.Parameters),
                       nameList(Domain.parameters()));
  if (Common.Results.empty())
    return "its values do not overlap: each configuration in it has a value "
           "that the space lacks";
  return "every configuration that it shares with the space failed";
}

} // namespace pragmatune
