#include "runtime/recording/Recording.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace pragmatune {

std::string Recording::title() const {
  return (Kernel.empty() ? "" : Kernel + " on ") + setting();
}

std::string Recording::setting() const {
  return Device + (Size.empty() ? "" : ", " + toString(Size));
}

Config Recording::config(const Point &P) const {
  Config Values;
  for (std::size_t I = 0; I < P.size(); ++I)
    Values[Parameters[I].Name] = Parameters[I].Values[P[I]];
  return Values;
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

void RecordingBuilder::add(const std::vector<Value> &Values,
                           Measurement Result) {
  Point &P = Made.Points.emplace_back(Columns.size());
  for (std::size_t I = 0; I < Columns.size(); ++I)
    P[I] = Columns[I].intern(Values[I]);
  Made.Results.push_back(std::move(Result));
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

void RecordingBuilder::orderValues(std::size_t Index, Parameter &Declared) {
  Column &Seen = Columns[Index];
  const std::size_t Measured = Seen.Values.size();
  for (const Value &V : Declared.Values)
    Seen.intern(V);
  const std::vector<Value> Converted = ofOneKind(Seen.Values);
  Column Final;
  for (const Value &V : Declared.Values)
    Final.intern(Converted[Seen.intern(V)]);
  Declared.Values = Final.Values;
  if (const auto Found = Seen.Positions.find(Declared.Default);
      Found != Seen.Positions.end())
    Declared.Default = Converted[Found->second];

  std::vector<Value> Sorted(Converted.begin(), Converted.begin() + Measured);
  std::ranges::sort(Sorted);
  for (const Value &V : Sorted)
    Final.intern(V);
  std::vector<std::uint32_t> Moved(Measured);
  for (std::size_t I = 0; I < Measured; ++I)
    Moved[I] = Final.intern(Converted[I]);
  for (Point &P : Made.Points)
    P[Index] = Moved[P[Index]];
  Made.Parameters.push_back({.Name = Names[Index],
                             .Values = Final.Values,
                             .Default = Final.Values[0]});
}

void RecordingBuilder::dropRepeats() {
  std::vector<Point> &Points = Made.Points;
  const auto Hash = [&](std::size_t I) { return PointHash()(Points[I]); };
  const auto Same = [&](std::size_t A, std::size_t B) {
    return Points[A] == Points[B];
  };
  std::unordered_set<std::size_t, decltype(Hash), decltype(Same)> Kept(
      Points.size(), Hash, Same);
  for (std::size_t I = 0; I < Points.size(); ++I) {
    std::swap(Points[Kept.size()], Points[I]);
    const std::size_t To = *Kept.insert(Kept.size()).first;
    std::swap(Made.Results[To], Made.Results[I]);
  }
  Points.resize(Kept.size());
  Made.Results.resize(Kept.size());
}

Recording RecordingBuilder::finish(SpaceNotes Notes) && {
  if (Made.Points.empty())
    return {};
  const std::vector<Parameter> Given = std::exchange(Notes.Parameters, {});
  for (std::size_t I = 0; I < Names.size(); ++I) {
    const auto Found = std::ranges::find(Given, Names[I], &Parameter::Name);
    Notes.HasDefault &= Found != Given.end();
    orderValues(I, Notes.Parameters.emplace_back(
                       Found == Given.end() ? Parameter{Names[I]} : *Found));
  }
  dropRepeats();
  Made.Notes = std::move(Notes);
  return std::move(Made);
}

} // namespace pragmatune
