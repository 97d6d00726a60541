// What tuning found for one kernel, device and problem size: the winner, the
// other configurations that were verified beside it, and the conditions under
// which that holds. TunedFile.h reads and writes these, and Choice.h picks the
// configuration to bake from several.

#ifndef PRAGMATUNE_RUNTIME_STORE_TUNEDRESULT_H
#define PRAGMATUNE_RUNTIME_STORE_TUNEDRESULT_H

#include "runtime/plan/DeviceInfo.h"
#include "runtime/plan/Value.h"

#include <functional>
#include <set>

namespace pragmatune {

/// A verified configuration.
struct TimedConfig {
  Config Values;
  double TimeMs = 0;
  /// The value of `minimize` or `maximize`, where the plan has one.
  std::optional<double> Objective;

  bool operator==(const TimedConfig &) const = default;
};

struct TunedResult {
  /// Plan::Name. Where some arguments were one buffer, that follows, as in
  /// "scale (x is y)".
  std::string Kernel;
  std::string Device, Architecture;
  Problem Size;
  std::string Fingerprint;
  /// Plan::Objective, which the command line may have replaced.
  std::string Goal;
  bool Maximize = false;
  TimedConfig Best, Default;
  /// The others that were timed beside those two.
  std::vector<TimedConfig> Finalists;
  /// Configurations that fail here, and finalists from elsewhere that are not
  /// valid here.
  std::vector<Config> Rejected;
  /// Plan::Definitions.
  std::string Definitions;
  /// The plan's codeFlags. They are unknown in a result from format 1, which
  /// then serves any flags.
  std::optional<std::set<std::string>> Flags;
  /// The plan's restrictions on sizes. The configurations were verified at no
  /// size that these exclude.
  std::set<std::string> SizeRestrictions;
  /// The device is a CPU, where work-items take turns and races stay hidden.
  bool OnCpu = false;
  /// Why a wrong variant could have passed the check, or else empty.
  std::string Vacuous;
  /// The run was ended before its finals, so only the search has seen Best.
  bool Provisional = false;
  /// FinalChecks::Compiler.
  std::string Compiler;

  /// Returns the best, the default and the finalists.
  std::vector<const TimedConfig *> verified() const;
  /// Returns null where Values is none of those.
  const TimedConfig *find(const Config &Values) const;
  bool rejects(const Config &Values) const;

  /// Returns whether it is a result of P's kernels, whatever their code was.
  bool isOf(const Plan &P) const { return isOf(P.Name); }
  bool isOf(const std::string &Name) const;
  bool hasGoalOf(const Plan &P) const;
  /// Returns the objective of one of its configurations. Lower is better.
  double cost(const TimedConfig &Timed) const;

  /// What was run. Results that differ in this are needed together.
  auto subject() const { return std::tie(Kernel, Device, Size, Fingerprint); }
  /// A file holds one result for each key.
  auto key() const {
    return std::tuple_cat(subject(), std::tie(Flags, Goal, Maximize));
  }
  bool operator==(const TunedResult &) const = default;
};

/// Returns the conditions of those of P's restrictions that use a size.
std::set<std::string> sizeRestrictions(const Plan &P);

/// Returns a result with no configurations yet, for P as it is built now.
TunedResult emptyResult(const Plan &P, const DeviceInfo &Device,
                        const Problem &Size);

/// Returns those of Results that hold for P's code and flags, and one for each
/// subject: that with P's objective, or else the latest.
std::vector<TunedResult> applicableResults(const Plan &P,
                                           const std::vector<TunedResult> &All);

/// Returns R as it would be if only configurations that Keeps accepts had been
/// timed, or nothing where none was.
std::optional<TunedResult>
narrowed(TunedResult R, const std::function<bool(const Config &)> &Keeps);

} // namespace pragmatune

#endif
