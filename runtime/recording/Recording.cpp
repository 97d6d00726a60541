#include "runtime/recording/Recording.h"

#include <algorithm>
#include <unordered_map>

namespace pragmatune {

std::string Recording::title() const {
  return (Kernel.empty() ? "" : Kernel + " on ") + Device +
         (Size.empty() ? "" : ", " + Size);
}

std::optional<double> Recording::optimumMs() const {
  std::optional<double> Least;
  for (const Measurement &M : Results)
    if (M.ok() && (!Least || M.TimeMs.Median < *Least))
      Least = M.TimeMs.Median;
  return Least;
}

Prior Recording::prior(std::string Origin) const {
  Prior Result{.Origin = std::move(Origin), .Parameters = Parameters};
  for (std::size_t I = 0; I < Points.size(); ++I)
    Result.Results.push_back(
        {Points[I], Results[I].ok() ? Results[I].TimeMs.Median : Failed});
  return Result;
}

RecordingBuilder::RecordingBuilder(std::vector<std::string> Names)
    : Names(std::move(Names)), Columns(this->Names.size()) {}

std::uint32_t RecordingBuilder::Column::intern(const Value &V) {
  const auto [Found, New] = Positions.try_emplace(V, Values.size());
  if (New)
    Values.push_back(V);
  return Found->second;
}

void RecordingBuilder::declare(std::size_t Parameter,
                               const std::vector<Value> &Values) {
  Columns[Parameter].Declared = true;
  for (const Value &V : Values)
    Columns[Parameter].intern(V);
}

void RecordingBuilder::add(const std::vector<Value> &Values,
                           Measurement Result) {
  Point P;
  for (std::size_t I = 0; I < Columns.size(); ++I)
    P.push_back(Columns[I].intern(Values[I]));
  Rows.emplace_back(std::move(P), std::move(Result));
}

static std::vector<Value> ofOneKind(std::vector<Value> Values) {
  const auto Differs = [&](const Value &V) {
    return V.index() != Values[0].index();
  };
  const auto IsText = [](const Value &V) {
    return std::holds_alternative<std::string>(V);
  };
  if (std::ranges::any_of(Values, Differs)) {
    const bool Text = std::ranges::any_of(Values, IsText);
    for (Value &V : Values)
      V = Text ? Value(toString(V)) : Value(toReal(V));
  }
  return Values;
}

Recording RecordingBuilder::finish() && {
  Recording Result;
  if (Rows.empty())
    return Result;
  for (std::size_t I = 0; I < Columns.size(); ++I) {
    const std::vector<Value> Converted = ofOneKind(Columns[I].Values);
    std::vector<Value> Ordered = Converted;
    if (!Columns[I].Declared)
      std::ranges::sort(Ordered);
    Column Final;
    for (const Value &V : Ordered)
      Final.intern(V);
    for (auto &[P, Measured] : Rows)
      P[I] = Final.intern(Converted[P[I]]);
    Result.Parameters.push_back(
        {.Name = Names[I], .Values = Final.Values, .Default = Final.Values[0]});
  }
  std::unordered_map<Point, std::size_t, PointHash> Seen;
  for (auto &[P, Measured] : Rows) {
    const auto [Found, New] = Seen.try_emplace(P, Result.Points.size());
    if (New) {
      Result.Points.push_back(std::move(P));
      Result.Results.emplace_back();
    }
    Result.Results[Found->second] = std::move(Measured);
  }
  return Result;
}

} // namespace pragmatune
