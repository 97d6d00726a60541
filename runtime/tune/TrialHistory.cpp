#include "runtime/tune/TrialHistory.h"

#include "runtime/search/Outcome.h"

#include <algorithm>

namespace pragmatune {

TrialHistory::TrialHistory(Store &Results, const Study &Key)
    : Results(Results), Key(Key) {
  this->Key.Id = Results.open(Key);
}

void TrialHistory::reuse(
    const std::function<bool(const StoredResult &)> &Usable,
    const Objective &Goal, const Config &Defaults,
    std::optional<std::size_t> Budget) {
  std::vector<StoredResult> Stored = Results.results(Key.Id);
  std::erase_if(Stored, std::not_fn(Usable));
  for (StoredResult &Row : Stored) {
    const double Cost =
        Row.Result.ok() ? Goal.cost(Row.Values, Row.Result.reading()) : Failed;
    Row.Cost = Cost < Failed ? std::optional(Cost) : std::nullopt;
  }
  if (Budget && Stored.size() >= *Budget) {
    const bool HasDefault =
        std::ranges::count(Stored, Defaults, &StoredResult::Values) > 0;
    std::ranges::stable_sort(Stored, {}, [&](const StoredResult &Row) {
      return std::pair(Row.Values != Defaults, Row.Cost.value_or(Failed));
    });
    Stored.resize(*Budget - !HasDefault);
  }
  for (StoredResult &Row : Stored) {
    Positions[Row.Values] = Trials.size();
    Trials.push_back({std::move(Row.Values), std::move(Row.Result), Row.Cost});
  }
}

void TrialHistory::record(const Trial &New, std::size_t Device) {
  Results.save(Key.Id, {New.Values, New.Result, New.Cost});
  const auto [Entry, Added] = Positions.emplace(New.Values, Trials.size());
  if (Added)
    Trials.push_back(New);
  else
    Trials[Entry->second] = New;
  MeasuredBy.emplace(New.Values, Device);
  if (New.Result.ok())
    LatestFailures.clear();
  else if (New.Result.Outcome != Status::CompileFailed)
    LatestFailures.push_back(New.Values);
}

void TrialHistory::retractFailures() {
  for (const Config &Values : LatestFailures)
    Results.forget(Key.Id, Values);
  LatestFailures.clear();
}

void TrialHistory::describeSpace(const Plan &P, const Space &Domain,
                                 const SpaceSize &Size) {
  std::size_t Covered = 0;
  Results.forEachResult(Key.Id, [&](const StoredResult &Row) {
    Covered += Domain.contains(Row.Values);
  });
  Results.saveNotes(Key.Id, {.Parameters = P.Parameters,
                             .HasDefault = true,
                             .Valid = static_cast<double>(Size.Count),
                             .Whole = Size.Exact && Covered == Size.Count,
                             .Objective = P.Objective});
}

std::map<std::size_t, std::size_t> TrialHistory::countByDevice() const {
  std::map<std::size_t, std::size_t> Counts;
  for (const auto &[Values, Device] : MeasuredBy)
    ++Counts[Device];
  return Counts;
}

const Trial *TrialHistory::find(const Config &Values) const {
  const auto Found = Positions.find(Values);
  return Found == Positions.end() ? nullptr : &Trials[Found->second];
}

std::vector<const Trial *> TrialHistory::ranking() const {
  std::vector<const Trial *> Ranked;
  for (const Trial &T : Trials)
    if (T.Cost)
      Ranked.push_back(&T);
  std::ranges::sort(Ranked, [](const Trial *A, const Trial *B) {
    return std::tie(A->Cost, A->Values) < std::tie(B->Cost, B->Values);
  });
  return Ranked;
}

} // namespace pragmatune
