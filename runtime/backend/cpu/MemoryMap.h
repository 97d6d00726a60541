// The memory that a checked variant may use. Memory is forbidden unless it is
// known to be the kernel's, so an access that is far out is found as surely as
// one that is just out.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_MEMORYMAP_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_MEMORYMAP_H

#include "runtime/backend/cpu/Module.h"

namespace pragmatune {

struct ShadowCell;

struct MappedRegion : CpuRegion {
  /// One for every four bytes, or null where accesses cannot race.
  ShadowCell *Cells = nullptr;
  bool IsShared = false;

  std::size_t offsetOf(const void *Address) const {
    return reinterpret_cast<std::uintptr_t>(Address) -
           reinterpret_cast<std::uintptr_t>(Start);
  }
  bool holds(const void *Address, std::size_t Bytes) const {
    return offsetOf(Address) < Size && Bytes <= Size - offsetOf(Address);
  }
};

class MemoryMap {
public:
  explicit MemoryMap(std::vector<MappedRegion> Regions);

  /// Returns the region that holds all of these bytes, or null.
  const MappedRegion *find(const void *Address, std::size_t Size) const;
  /// Returns the variable or buffer that a stray access was meant for, or null
  /// if it is far from all of them.
  const MappedRegion *nearest(const void *Address) const;
  /// Says what is wrong with an access that no region holds.
  std::string explain(const void *Address, std::size_t Size, bool Write) const;

private:
  /// In order of address. None lies within another.
  std::vector<MappedRegion> Regions;
};

} // namespace pragmatune

#endif
