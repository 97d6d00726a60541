// Whether a buffer holds the right answer. docs/measuring.md has the rules.

#ifndef PRAGMATUNE_RUNTIME_MEASURE_COMPARE_H
#define PRAGMATUNE_RUNTIME_MEASURE_COMPARE_H

#include "runtime/measure/Elements.h"
#include "runtime/plan/Value.h"

#include <optional>

namespace pragmatune {

/// What is absent follows the element type and the size of the answer.
struct Tolerance {
  std::optional<double> Relative, Absolute;
};

Tolerance toleranceOf(const Launch &L, const Bindings &Names);

/// The first element of the buffer Name that is off, with both values and the
/// number that are. Empty where none is. Only as many bytes as both have count.
std::string findMismatch(std::string_view Name, const ElementType &Type,
                         std::span<const std::byte> Expected,
                         std::span<const std::byte> Actual,
                         const Tolerance &Allowed);

/// Why a wrong kernel might well give Expected too, as in "is all zeros". Empty
/// where there is no such reason.
std::string whyVacuous(const ElementType &Type,
                       std::span<const std::byte> Initial,
                       std::span<const std::byte> Expected);

} // namespace pragmatune

#endif
