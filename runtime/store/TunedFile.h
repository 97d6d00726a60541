// FILE.tuned.toml, whose format is in docs/files.md.

#ifndef PRAGMATUNE_RUNTIME_STORE_TUNEDFILE_H
#define PRAGMATUNE_RUNTIME_STORE_TUNEDFILE_H

#include "runtime/plan/Value.h"

#include <filesystem>
#include <functional>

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
  /// Plan::Name.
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
  /// Finalists from elsewhere that fail here, or are not valid here.
  std::vector<Config> Rejected;

  /// The best, the default and the finalists.
  std::vector<const TimedConfig *> verified() const;
  /// Null where Values is none of those.
  const TimedConfig *find(const Config &Values) const;
  bool rejects(const Config &Values) const;

  auto key() const { return std::tie(Kernel, Device, Size, Fingerprint); }
  bool operator==(const TunedResult &) const = default;
};

std::filesystem::path tunedPath(const std::filesystem::path &Source);

/// Nothing where the file does not exist. Throws Error where it is damaged,
/// has merge conflicts or is from a newer release.
std::vector<TunedResult> readTunedFile(const std::filesystem::path &Path);

/// The same for a file's Text.
std::vector<TunedResult> parseTunedFile(const std::string &Text,
                                        const std::string &Name);

/// Lower is better.
double costOfBest(const TunedResult &R);

/// The results beside each of the plan's files, for this plan alone.
std::vector<TunedResult> readTunedResults(const Plan &P);

/// Lets Edit change the results in the file. Safe beside other runs.
void editTunedFile(const std::filesystem::path &Path,
                   const std::function<void(std::vector<TunedResult> &)> &Edit);

/// Adds Results to the file. They replace those for the same kernel, device and
/// size, and those that they make stale.
void updateTunedFile(const std::filesystem::path &Path,
                     const std::vector<TunedResult> &Results);

} // namespace pragmatune

#endif
