// What a worker reports of one configuration, and what the store keeps of it.

#ifndef PRAGMATUNE_RUNTIME_MEASURE_MEASUREMENT_H
#define PRAGMATUNE_RUNTIME_MEASURE_MEASUREMENT_H

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pragmatune {

enum class Status { Ok, Wrong, Crashed, Timeout, CompileFailed, LaunchFailed };

/// The names in results, in the order of Status.
constexpr std::array<std::string_view, 6> StatusNames = {
    "ok", "wrong", "crashed", "timeout", "compile_failed", "launch_failed"};

inline std::string_view toString(Status S) {
  return StatusNames[static_cast<std::size_t>(S)];
}

inline std::optional<Status> toStatus(std::string_view Name) {
  for (std::size_t I = 0; I < StatusNames.size(); ++I)
    if (StatusNames[I] == Name)
      return static_cast<Status>(I);
  return std::nullopt;
}

using StatusCounts = std::array<std::size_t, StatusNames.size()>;

/// What a compiled kernel uses, as far as its compiler tells.
struct Resources {
  std::optional<std::int64_t> Registers, SharedBytes, SpillBytes;

  bool operator==(const Resources &) const = default;
};

/// A median, and an interval that holds the true median.
struct Estimate {
  double Median = 0, Low = 0, High = 0;
};

/// One run's time and, where it is measured, its energy.
struct Reading {
  Reading(double Ms, std::optional<double> Joules = std::nullopt)
      : Ms(Ms), Joules(Joules) {}
  double Ms;
  std::optional<double> Joules;
  /// For a whole program, whose Ms may be in any unit: how long it took to get.
  std::optional<double> WallMs;
};

/// What came of trying one configuration at one problem size.
struct Measurement {
  Status Outcome = Status::Ok;
  /// Why it failed.
  std::string Message;
  /// Set when the default configuration is verified: why a wrong variant could
  /// pass the same check, as in "'y' is all zeros". Empty where none could.
  std::string Vacuous;
  Estimate TimeMs;
  std::size_t Samples = 0;
  /// Timing stopped early, since the configuration was clearly behind.
  bool Rough = false;
  Resources Usage;
  /// The device's clock while it was timed, where a sensor gives it.
  std::optional<double> ClockMhz;
  /// Of one run, where the objective or a metric asks for it.
  std::optional<double> EnergyJ;
  /// The limit on one launch that applied.
  double TimeoutSeconds = 0;
  /// Wall time spent on each stage.
  double CompileSeconds = 0, VerifySeconds = 0, RunSeconds = 0;
  /// What the strategy spent since the result before.
  double SearchSeconds = 0;
  /// The work of one run, or 0 where it is not known.
  double Flops = 0, Bytes = 0;
  /// What the kernel printed, where that was asked for. It is never stored.
  std::string Printed;

  bool ok() const { return Outcome == Status::Ok; }
  Reading reading() const { return {TimeMs.Median, EnergyJ}; }
};

inline bool agree(const Measurement &A, const Measurement &B) {
  return A.Outcome == B.Outcome && A.TimeMs.Median == B.TimeMs.Median;
}

} // namespace pragmatune

#endif
