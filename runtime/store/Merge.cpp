#include "runtime/store/Merge.h"

#include <algorithm>

namespace pragmatune {
namespace {

TunedResult join(TunedResult Lead, TunedResult Other) {
  if (Lead.Provisional != Other.Provisional)
    return Lead.Provisional ? Other : Lead;
  if (Other.cost(Other.Best) < Lead.cost(Lead.Best))
    std::swap(Lead, Other);
  if (Lead.Vacuous.empty())
    Lead.Vacuous = Other.Vacuous;
  for (const TimedConfig *Timed : Other.verified())
    if (!Lead.find(Timed->Values))
      Lead.Finalists.push_back(*Timed);
  for (const Config &Values : Other.Rejected)
    if (!Lead.rejects(Values))
      Lead.Rejected.push_back(Values);
  std::erase_if(Lead.Rejected,
                [&](const Config &Values) { return Lead.find(Values); });
  return Lead;
}

} // namespace

MergeCounts mergeStore(Store &Ours, Store &Theirs) {
  MergeCounts Counts;
  std::vector<Study> Studies = Theirs.studies();
  std::ranges::reverse(Studies);
  for (const Study &S : Studies) {
    const std::int64_t Id = Ours.open(S);
    const std::size_t Before = Counts.Added;
    Theirs.forEachResult(S.Id, [&](const StoredResult &Row) {
      const std::optional<StoredResult> Own = Ours.find(Id, Row.Values);
      const bool IsNews =
          !Own || (S.Origin.empty() && Own->MeasuredAt < Row.MeasuredAt);
      if (IsNews)
        Ours.save(Id, Row);
      ++(IsNews ? Counts.Added : Counts.Known);
      Counts.Conflicts += !IsNews && !agree(Own->Result, Row.Result);
    });
    if (Counts.Added == Before)
      continue;
    Ours.addOrigin(Id, S.Origin);
    Ours.saveNotes(Id, Theirs.notes(S.Id));
    Ours.saveFinals(Id, Theirs.finals(S.Id), Theirs.finalEnergies(S.Id));
  }
  return Counts;
}

MergeCounts mergeTuned(std::vector<TunedResult> &Ours,
                       const std::vector<TunedResult> &Theirs) {
  MergeCounts Counts;
  for (const TunedResult &New : Theirs) {
    const auto Own = std::ranges::find(Ours, New.key(), &TunedResult::key);
    if (Own == Ours.end()) {
      Ours.push_back(New);
      ++Counts.Added;
      continue;
    }
    TunedResult Joined = join(*Own, New);
    ++(Joined == *Own ? Counts.Known : Counts.Added);
    *Own = std::move(Joined);
  }
  return Counts;
}

} // namespace pragmatune
