// Whether a buffer holds the right answer. docs/measuring.md has the rules.

#ifndef PRAGMATUNE_RUNTIME_MEASURE_COMPARE_H
#define PRAGMATUNE_RUNTIME_MEASURE_COMPARE_H

#include "runtime/measure/Series.h"
#include "runtime/plan/Value.h"

#include <cmath>
#include <optional>

namespace pragmatune {

/// What is absent follows the element type and the size of the answer.
struct Tolerance {
  std::optional<double> Relative, Absolute;
};

Tolerance toleranceOf(const Launch &L, const Bindings &Names);

/// A Tolerance as it applies to one series.
struct ErrorBounds {
  double Relative, Absolute;

  /// False for a NaN or an infinity on either side.
  bool holds(double Expected, double Actual) const {
    return std::abs(Actual - Expected) - Relative * std::abs(Expected) <=
           Absolute;
  }
};

ErrorBounds boundsOf(const Series &S, const std::byte *Expected,
                     const Tolerance &Allowed);

/// The values of a buffer that are not as they should be.
struct Differences {
  /// Names the first, and says how many there are. Empty where there is none.
  std::string Message;
  std::size_t Count = 0;
  /// How many of them are at places that the right answer leaves unwritten.
  std::size_t Unanswered = 0;
};

/// Compares the buffer Name. Only as many bytes as both sides have count.
Differences findDifferences(std::string_view Name, const ElementType &Type,
                            std::span<const std::byte> Expected,
                            std::span<const std::byte> Actual,
                            const Tolerance &Allowed);

/// Returns the message of findDifferences.
std::string findMismatch(std::string_view Name, const ElementType &Type,
                         std::span<const std::byte> Expected,
                         std::span<const std::byte> Actual,
                         const Tolerance &Allowed);

/// Says which values of Answer are still poison, as in "9 values of 'y'
/// unwritten, from y[992]", or else returns "". A member that is written in no
/// element, such as a vector's spare lane, does not count.
std::string describeUnwritten(std::string_view Name, const ElementType &Type,
                              std::span<const std::byte> Answer);

/// Why a kernel that computes nothing would pass the comparison of a buffer.
enum class Vacuity {
  None,
  Unchanged,
  AllZeros,
  NoNumbers,
  /// The tolerance admits zeros, or the contents before the launch.
  ZerosPass,
  UnchangedPasses
};

Vacuity findVacuity(const ElementType &Type, std::span<const std::byte> Initial,
                    std::span<const std::byte> Expected,
                    const Tolerance &Allowed = {});

} // namespace pragmatune

#endif
