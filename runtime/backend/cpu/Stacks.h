#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_STACKS_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_STACKS_H

#include "runtime/backend/cpu/Mapping.h"

#include <optional>
#include <span>
#include <vector>

namespace pragmatune {

constexpr unsigned CpuMaxThreads = 1024;

/// The stacks of the threads that one core runs, kept from launch to launch.
class CpuStacks {
public:
  /// Guarded stacks crash when they overflow. Shadowed ones can hold the frames
  /// of a sanitized variant.
  CpuStacks(bool Guarded, bool Shadowed);

  /// Makes Count stacks free, and forgets threads that never finished.
  void prepare(unsigned Count);
  /// The stack released last, which is likely still in the cache.
  std::span<std::byte> take() {
    std::span<std::byte> Stack = Free.back();
    Free.pop_back();
    return Stack;
  }
  void release(std::span<std::byte> Stack) { Free.push_back(Stack); }

private:
  Mapping Pages;
  std::optional<Mapping> Shadow;
  /// The number of stacks that need no guard page added.
  unsigned Ready;
  std::vector<std::span<std::byte>> Free;
};

} // namespace pragmatune

#endif
