// Decides whether an access by a sanitized variant is in bounds. Memory is
// forbidden unless it is known to be the kernel's, so an access that is far out
// is found as surely as one that is just out.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_SANITIZER_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_SANITIZER_H

#include "runtime/backend/cpu/Module.h"

namespace pragmatune {

class CpuSanitizer {
public:
  /// Regions is all that the kernel may use, apart from its stack.
  explicit CpuSanitizer(std::vector<CpuRegion> Regions);

  /// Stack is the running thread's, and has shadow memory.
  bool allows(std::uintptr_t Address, std::size_t Size,
              std::span<const std::byte> Stack) const;

  /// Says what is wrong with an access that is not allowed.
  std::string explain(std::uintptr_t Address, std::size_t Size, bool Write,
                      std::span<const std::byte> Stack) const;

private:
  /// In order of address. None lies within another.
  std::vector<CpuRegion> Regions;
};

} // namespace pragmatune

#endif
