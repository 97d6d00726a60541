// A check is vacuous when a variant that computes nothing could pass it. That
// is judged for each buffer in which the kernel stores results, since one
// telling output says nothing about the code that writes another.

#ifndef PRAGMATUNE_RUNTIME_MEASURE_VACUITYCHECK_H
#define PRAGMATUNE_RUNTIME_MEASURE_VACUITYCHECK_H

#include "runtime/measure/Compare.h"

#include <map>

namespace pragmatune {

class VacuityCheck {
public:
  /// Owner is the launch whose outputs are added. It outlives this.
  explicit VacuityCheck(const Launch &Owner) : Owner(Owner) {}

  /// Notes one comparison. Index tells buffers apart, and a buffer that is
  /// compared several times needs to be telling only once.
  void add(std::size_t Index, const Argument &Buffer, const ElementType &Type,
           std::span<const std::byte> Initial,
           std::span<const std::byte> Expected, const Tolerance &Allowed);

  /// Returns a sentence that names the vacuous buffers and the way forward, or
  /// "" where the check of Kernel is sound.
  std::string verdict(std::string_view Kernel) const;

private:
  struct Finding {
    std::string Name;
    Vacuity Why;
    /// The buffer may well be an input, so it matters only if nothing else is
    /// tested.
    bool Excused;
  };

  bool isDriven() const { return !Owner.DriverEntry.empty(); }
  bool hasNoInputs() const;
  std::string advice(const Finding &Found) const;

  const Launch &Owner;
  std::map<std::size_t, Finding> Findings;
};

} // namespace pragmatune

#endif
