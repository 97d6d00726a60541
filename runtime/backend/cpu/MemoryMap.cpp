#include "runtime/backend/cpu/MemoryMap.h"

#include "runtime/support/Text.h"

#include <algorithm>
#include <fmt/core.h>

namespace pragmatune {
namespace {

std::uintptr_t toNumber(const void *Address) {
  return reinterpret_cast<std::uintptr_t>(Address);
}

std::uintptr_t startOf(const CpuRegion &Region) {
  return toNumber(Region.Start);
}

std::uintptr_t endOf(const CpuRegion &Region) {
  return startOf(Region) + Region.Size;
}

std::uintptr_t distance(std::uintptr_t Address, const CpuRegion &Region) {
  if (Address < startOf(Region))
    return startOf(Region) - Address;
  return Address - std::min(Address, endOf(Region));
}

} // namespace

MemoryMap::MemoryMap(std::vector<MappedRegion> All) {
  std::ranges::stable_sort(All, {}, [](const CpuRegion &Region) {
    return std::pair(startOf(Region), ~Region.Size);
  });
  for (MappedRegion &Region : All)
    if (Regions.empty() || endOf(Region) > endOf(Regions.back()))
      Regions.push_back(std::move(Region));
}

const MappedRegion *MemoryMap::find(const void *Address,
                                    std::size_t Size) const {
  auto After =
      std::ranges::upper_bound(Regions, toNumber(Address), {}, startOf);
  return After != Regions.begin() && After[-1].holds(Address, Size) ? &After[-1]
                                                                    : nullptr;
}

const MappedRegion *MemoryMap::nearest(const void *Address) const {
  // Further from a region than this, it is a guess which one was meant.
  std::uintptr_t Least = 64 * 1024;
  const MappedRegion *Nearest = nullptr;
  for (const MappedRegion &Region : Regions) {
    if (!Region.Name.empty() && distance(toNumber(Address), Region) < Least) {
      Least = distance(toNumber(Address), Region);
      Nearest = &Region;
    }
  }
  return Nearest;
}

std::string MemoryMap::explain(const void *Address, std::size_t Size,
                               bool Write) const {
  std::string Access = fmt::format(
      "out-of-bounds {} of {}", Write ? "write" : "read", plural(Size, "byte"));
  const MappedRegion *Nearest = nearest(Address);
  if (!Nearest)
    return fmt::format(
        "{} at address {:#x}, far from all of the kernel's memory", Access,
        toNumber(Address));
  return fmt::format("{} at offset {} of {}, which has {}", Access,
                     static_cast<std::intptr_t>(Nearest->offsetOf(Address)),
                     Nearest->Name, plural(Nearest->Size, "byte"));
}

} // namespace pragmatune
