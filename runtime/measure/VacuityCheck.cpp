#include "runtime/measure/VacuityCheck.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

namespace pragmatune {
namespace {

std::string_view describe(Vacuity Why) {
  switch (Why) {
  case Vacuity::AllZeros:
    return "is all zeros";
  case Vacuity::NoNumbers:
    return "is all NaN or infinite";
  case Vacuity::ZerosPass:
    return "is so small that all zeros would pass its tolerance";
  case Vacuity::UnchangedPasses:
    return "changes by less than its tolerance";
  default:
    return "is left as it was";
  }
}

} // namespace

bool VacuityCheck::hasNoInputs() const {
  return !isDriven() &&
         std::ranges::none_of(Owner.Arguments, [](const Argument &A) {
           return A.How == Passing::Symbol ||
                  (A.How == Passing::Buffer && A.Use == Role::In) ||
                  (A.Use == Role::InOut && !A.GetsResults);
         });
}

void VacuityCheck::add(std::size_t Index, const Argument &Buffer,
                       const ElementType &Type,
                       std::span<const std::byte> Initial,
                       std::span<const std::byte> Expected,
                       const Tolerance &Allowed) {
  if (Expected.empty())
    return;
  Vacuity Why = findVacuity(Type, Initial, Expected, Allowed);
  // No input makes a kernel that clears a buffer give anything but zeros.
  if (Why == Vacuity::AllZeros && Buffer.Use == Role::Out && hasNoInputs() &&
      Allowed.Relative == 0.0 && Allowed.Absolute.value_or(0) == 0)
    Why = Vacuity::None;
  // Real data shows that the kernel clears a buffer, as a search does its
  // flags.
  const bool IsCleared = Why == Vacuity::AllZeros && !Buffer.File.empty() &&
                         !std::ranges::equal(Initial, Expected);
  const Finding New{
      Buffer.Name, Why,
      Buffer.Use == Role::InOut &&
          (IsCleared || (Why == Vacuity::Unchanged && !Buffer.GetsResults))};
  if (const auto [Known, Added] = Findings.emplace(Index, New);
      !Added && Why == Vacuity::None)
    Known->second = New;
}

std::string VacuityCheck::advice(const Finding &Found) const {
  if (Found.Why == Vacuity::ZerosPass || Found.Why == Vacuity::UnchangedPasses)
    return "give a tighter tolerance(...), or inputs that have a larger effect";
  if (isDriven())
    return "have the driver pass inputs that give it other values";
  if (Found.Why == Vacuity::AllZeros && hasNoInputs())
    return fmt::format("give values in args(...) that lead to other results, "
                       "or out({}) tolerance(0) if the kernel only clears it",
                       Found.Name);
  return fmt::format("give inputs in args(...) that lead to other results, or "
                     "scratch({}) if it holds none",
                     Found.Name);
}

std::string VacuityCheck::verdict(std::string_view Kernel) const {
  const bool OnlyExcused = std::ranges::all_of(
      Findings, [](const auto &Entry) { return Entry.second.Excused; });
  std::vector<std::string> Reasons;
  const Finding *First = nullptr;
  for (const auto &[Index, Found] : Findings)
    if (Found.Why != Vacuity::None && (OnlyExcused || !Found.Excused)) {
      Reasons.push_back(
          fmt::format("'{}' {}", Found.Name, describe(Found.Why)));
      First = First ? First : &Found;
    }
  if (!First && !Findings.empty())
    return {};
  return fmt::format(
      "the check of '{}' is vacuous, so a wrong variant could win: {}", Kernel,
      First
          ? fmt::format("in the right answer, {}; {}",
                        fmt::join(Reasons, " and "), advice(*First))
          : fmt::format("it has no output to compare; {}",
                        isDriven() ? "call 'compare' or 'expect' in the driver"
                                   : "leave one out of scratch(...)"));
}

} // namespace pragmatune
