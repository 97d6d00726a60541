#ifndef PRAGMATUNE_TUNE_PROGRESS_H
#define PRAGMATUNE_TUNE_PROGRESS_H

#include "runtime/support/Stopwatch.h"

#include <optional>
#include <string>

namespace pragmatune {

/// Tells standard error how a run is going: a bar on a terminal, and elsewhere
/// a line for each new best and one every few seconds.
class Progress {
public:
  /// The run ends at Total configurations or after Seconds, whichever is first.
  /// Known of them were done before it started. One of several that run at once
  /// has a Label, and no bar.
  Progress(std::size_t Known, std::optional<std::size_t> Total,
           std::optional<double> Seconds, std::string Label = "");
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress();

  void count(bool Succeeded);
  /// Brief stays in the bar; Detail follows it in a line of its own.
  void improve(std::string Brief, const std::string &Detail);
  /// Redraws, if it is time to.
  void tick();

private:
  std::string tally() const;
  std::string status() const;
  std::optional<double> secondsLeft() const;

  std::size_t Known, Done, Failures = 0;
  std::optional<std::size_t> Total;
  std::optional<double> Seconds;
  std::string Best, Label;
  bool OnTerminal;
  Stopwatch Elapsed, SinceShown;
};

} // namespace pragmatune

#endif // PRAGMATUNE_TUNE_PROGRESS_H
