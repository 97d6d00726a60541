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

/// What a compiled kernel uses, as far as its compiler tells.
struct Resources {
  std::optional<std::int64_t> Registers, SharedBytes, SpillBytes;
};

/// A median, and an interval that holds the true median.
struct Estimate {
  double Median = 0, Low = 0, High = 0;
};

/// What came of trying one configuration at one problem size.
struct Measurement {
  Status Outcome = Status::Ok;
  /// Why it failed.
  std::string Message;
  Estimate TimeMs;
  std::size_t Samples = 0;
  /// Timing stopped early, since the configuration was clearly behind.
  bool Rough = false;
  Resources Usage;
  /// The device's clock while it was timed, where a sensor gives it.
  std::optional<double> ClockMhz;
  /// The limit on one launch that applied.
  double TimeoutSeconds = 0;
  /// Wall time spent on each stage.
  double CompileSeconds = 0, VerifySeconds = 0, RunSeconds = 0;

  bool ok() const { return Outcome == Status::Ok; }
};

} // namespace pragmatune

#endif
