#ifndef PRAGMATUNE_TUNE_SIZERUN_H
#define PRAGMATUNE_TUNE_SIZERUN_H

#include "runtime/exec/Team.h"
#include "runtime/measure/Finals.h"
#include "runtime/tune/Result.h"
#include "runtime/tune/Task.h"
#include "runtime/tune/TrialHistory.h"

namespace pragmatune {

/// Tunes one plan at one size: search, then holdFinals, then result. Those two
/// throw Error where the default configuration fails.
class SizeRun {
public:
  SizeRun(const Task &T, std::size_t SizeIndex, const TuneOptions &Options,
          Store &Measured, Team &Workers);

  /// Seconds is this run's share of the time limit. Label is for its progress.
  void search(std::optional<double> Seconds,
              const std::vector<TunedResult> &Tuned, const std::string &Label);

  const TrialHistory &ledger() const { return Book; }
  /// The best that the search found, the default among them if it is in the
  /// space.
  std::vector<Config> leaders(std::size_t Count) const;

  /// Times the default, the leaders, and those of Guests that are in the space.
  void holdFinals(const std::vector<Config> &Guests);

  TuneResult result() const;
  /// What the search's own times say, where there is no time for finals.
  std::optional<TunedResult> interim() const;

private:
  bool inSpace(const Config &Values) const;
  /// Whether timing may stop early for what is clearly behind.
  bool races() const;
  bool isUsable(const StoredResult &Row) const;
  std::string request() const;
  Trial judge(Config Values, Measurement Result) const;
  void enter(bool ToSearch);
  void record(const Trial &New, std::size_t Station);
  void measureDefault();
  [[noreturn]] void failDefault(const Measurement &Result) const;
  StopReason explore(const SearchLimits &Limits, const SpaceSize &Size,
                     const std::vector<TunedResult> &Tuned,
                     const std::string &Label);
  void enrol();
  bool recallFinals();
  TunedResult heading() const;
  bool timeFinalists();
  Placing place(const Config &Values, const Estimate &TimeMs,
                std::optional<double> Joules) const;
  Placing place(const Trial &Searched, const Placing &Default) const;
  std::vector<Placing> front(const TuneResult &R) const;

  const Task &Job;
  std::size_t SizeIndex;
  const Space &Domain;
  const TuneOptions &Options;
  Store &Measured;
  Team &Workers;
  Config Defaults;
  Objective Goal;
  SiteRequest Place;
  TrialHistory Book;
  std::string Stop;
  Timings Spent;
  std::map<Config, std::size_t> MeasuredBy;
  std::vector<Config> Invited;
  /// The default first, and a finalist for each.
  std::vector<Config> Entrants;
  std::vector<Finalist> Field;
};

} // namespace pragmatune

#endif // PRAGMATUNE_TUNE_SIZERUN_H
