// One search's view of the store.

#ifndef PRAGMATUNE_RUNTIME_TUNE_TRIALHISTORY_H
#define PRAGMATUNE_RUNTIME_TUNE_TRIALHISTORY_H

#include "runtime/store/Store.h"
#include "runtime/tune/BudgetedSearch.h"
#include "runtime/tune/Objective.h"

#include <map>

namespace pragmatune {

/// The results that count for one run at one size: those that it takes from the
/// store, and those that it adds.
class TrialHistory {
public:
  TrialHistory(Store &Results, const Study &Key);

  const Study &key() const { return Key; }

  /// Takes the stored results that Usable accepts. Where there are more than
  /// Budget, it takes that of Defaults and the best of the others. Their costs
  /// are those of Goal, whatever they were measured for.
  void reuse(const std::function<bool(const StoredResult &)> &Usable,
             const Objective &Goal, const Config &Defaults,
             std::optional<std::size_t> Budget);

  /// Commits New, which replaces any result for its configuration. Device is
  /// the number of the device that measured it.
  void record(const Trial &New, std::size_t Device = 0);

  /// Removes the failures since the last success from the store, since a device
  /// that has stopped working may have caused them.
  void retractFailures();

  /// Notes in the store what the space is, and whether all of it has results.
  void describeSpace(const Plan &P, const Space &Domain, const SpaceSize &Size);

  const std::vector<Trial> &trials() const { return Trials; }
  const Trial *find(const Config &Values) const;
  /// Those that have a cost, the best first.
  std::vector<const Trial *> ranking() const;
  /// Returns how many configurations this run has measured, and how many of
  /// them on each device.
  std::size_t measured() const { return MeasuredBy.size(); }
  std::map<std::size_t, std::size_t> countByDevice() const;

private:
  Store &Results;
  Study Key;
  std::vector<Trial> Trials;
  std::map<Config, std::size_t> Positions;
  std::map<Config, std::size_t> MeasuredBy;
  std::vector<Config> LatestFailures;
};

} // namespace pragmatune

#endif // PRAGMATUNE_RUNTIME_TUNE_TRIALHISTORY_H
