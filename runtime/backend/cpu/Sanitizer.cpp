#include "runtime/backend/cpu/Sanitizer.h"

#include "runtime/backend/cpu/Compiler.h"
#include "runtime/support/Text.h"

#include <algorithm>

namespace pragmatune {
namespace {

std::uintptr_t startOf(const CpuRegion &Region) {
  return reinterpret_cast<std::uintptr_t>(Region.Start);
}

std::uintptr_t endOf(const CpuRegion &Region) {
  return startOf(Region) + Region.Size;
}

bool isWithin(std::uintptr_t Address, std::span<const std::byte> Stack) {
  return Address - reinterpret_cast<std::uintptr_t>(Stack.data()) <
         Stack.size();
}

/// A shadow byte is 0 where all eight bytes are a variable's, negative where
/// none is, and otherwise the number that are.
bool isLocalVariable(std::uintptr_t Address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  auto Valid = *reinterpret_cast<std::int8_t *>(Address / 8 + CpuShadowOffset);
  return Valid == 0 || static_cast<int>(Address % 8) < Valid;
}

std::uintptr_t distance(std::uintptr_t Address, const CpuRegion &Region) {
  if (Address < startOf(Region))
    return startOf(Region) - Address;
  return Address - std::min(Address, endOf(Region));
}

} // namespace

CpuSanitizer::CpuSanitizer(std::vector<CpuRegion> All) {
  std::ranges::sort(All, {}, [](const CpuRegion &Region) {
    return std::pair(startOf(Region), ~Region.Size);
  });
  for (CpuRegion &Region : All)
    if (Regions.empty() || endOf(Region) > endOf(Regions.back()))
      Regions.push_back(std::move(Region));
}

bool CpuSanitizer::allows(std::uintptr_t Address, std::size_t Size,
                          std::span<const std::byte> Stack) const {
  std::uintptr_t Last = Address + Size - 1;
  if (Last < Address)
    return false;
  if (isWithin(Address, Stack) && isWithin(Last, Stack)) {
    for (std::uintptr_t At = Address | 7; At < Last; At += 8)
      if (!isLocalVariable(At))
        return false;
    return isLocalVariable(Last);
  }
  auto After = std::ranges::upper_bound(Regions, Address, {}, startOf);
  return After != Regions.begin() && Last < endOf(After[-1]);
}

std::string CpuSanitizer::explain(std::uintptr_t Address, std::size_t Size,
                                  bool Write,
                                  std::span<const std::byte> Stack) const {
  std::string Access = fmt::format(
      "out-of-bounds {} of {}", Write ? "write" : "read", plural(Size, "byte"));
  if (isWithin(Address, Stack))
    return Access + " beside a local variable";

  // Further from a region than this, it is a guess which one was meant.
  std::uintptr_t Least = 64 * 1024;
  const CpuRegion *Nearest = nullptr;
  for (const CpuRegion &Region : Regions) {
    if (!Region.Name.empty() && distance(Address, Region) < Least) {
      Least = distance(Address, Region);
      Nearest = &Region;
    }
  }
  if (!Nearest)
    return fmt::format(
        "{} at address {:#x}, far from all of the kernel's memory", Access,
        Address);
  return fmt::format("{} at offset {} of {}, which has {}", Access,
                     static_cast<std::intptr_t>(Address - startOf(*Nearest)),
                     Nearest->Name, plural(Nearest->Size, "byte"));
}

} // namespace pragmatune
