#include "runtime/backend/cpu/Stacks.h"

#include <sys/mman.h>

namespace pragmatune {
namespace {

/// A guard, CUDA's limit on a thread's local memory, and room for our frames.
constexpr std::size_t Stride = Mapping::Page + 512 * 1024 + 2 * Mapping::Page;

/// Stacks that ended at the same offset would share a few sets of the cache and
/// of the TLB.
std::size_t stagger(unsigned Index) {
  return Index * (4096 + 320) % Mapping::Page;
}

} // namespace

CpuStacks::CpuStacks(bool Guarded)
    : Pages(CpuMaxThreads * Stride), Ready(Guarded ? 0 : CpuMaxThreads) {
  // Only the top of each stack is used. The hint may be refused, at no cost.
  madvise(Pages.data(), Pages.size(), MADV_NOHUGEPAGE);
}

void CpuStacks::prepare(unsigned Count) {
  for (; Ready < Count; ++Ready)
    Pages.forbid(Ready * Stride, Mapping::Page);
  Free.clear();
  for (unsigned Index = Count; Index-- > 0;)
    forgetFrames(
        Free.emplace_back(Pages.data() + Index * Stride + Mapping::Page,
                          Stride - Mapping::Page - stagger(Index)));
}

} // namespace pragmatune
