#include "runtime/backend/cpu/Stacks.h"

#include "runtime/backend/cpu/Compiler.h"

#include <sys/mman.h>

namespace pragmatune {
namespace {

/// A guard, CUDA's limit on a thread's local memory, and room for our frames.
constexpr std::size_t Stride = Mapping::Page + 512 * 1024 + 2 * Mapping::Page;

/// So that a whole number of pages shadows a whole number of granules.
constexpr std::size_t Granule = 8 * Mapping::Page;

/// Stacks that ended at the same offset would share a few sets of the cache and
/// of the TLB.
std::size_t stagger(unsigned Index) {
  return Index * (4096 + 320) % Mapping::Page;
}

} // namespace

// The shadow covers whole granules, so one to spare at either end keeps it
// clear of the shadow of other stacks.
CpuStacks::CpuStacks(bool Guarded, bool Shadowed)
    : Pages(CpuMaxThreads * Stride + 2 * Granule),
      Ready(Guarded ? 0 : CpuMaxThreads) {
  // Only the top of each stack is used. The hint may be refused, at no cost.
  madvise(Pages.data(), Pages.size(), MADV_NOHUGEPAGE);
  if (!Shadowed)
    return;
  auto First = reinterpret_cast<std::uintptr_t>(Pages.data()) / Granule + 1;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  auto *At = reinterpret_cast<void *>(First * Mapping::Page + CpuShadowOffset);
  Shadow.emplace((Pages.size() - Granule) / 8, At);
}

void CpuStacks::prepare(unsigned Count) {
  for (; Ready < Count; ++Ready)
    Pages.forbid(Granule + Ready * Stride, Mapping::Page);
  if (Shadow)
    Shadow->clear();
  Free.clear();
  for (unsigned Index = Count; Index-- > 0;)
    forgetFrames(Free.emplace_back(Pages.data() + Granule + Index * Stride +
                                       Mapping::Page,
                                   Stride - Mapping::Page - stagger(Index)));
}

} // namespace pragmatune
