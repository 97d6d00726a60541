#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_STACKS_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_STACKS_H

#include "runtime/backend/cpu/Mapping.h"

#include <span>
#include <vector>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace pragmatune {

constexpr unsigned CpuMaxThreads = 1024;

/// The stacks of the threads that one core runs, kept from launch to launch.
class CpuStacks {
public:
  /// Guarded stacks crash when they overflow.
  explicit CpuStacks(bool Guarded);

  /// Returns the memory that all of them are in.
  std::span<std::byte> memory() const { return {Pages.data(), Pages.size()}; }

  /// Makes Count stacks free, and forgets threads that never finished.
  void prepare(unsigned Count);
  /// The stack released last, which is likely still in the cache.
  std::span<std::byte> take() {
    std::span<std::byte> Stack = Free.back();
    Free.pop_back();
    forgetFrames(Stack.last(TopFrames));
    return Stack;
  }
  void release(std::span<std::byte> Stack) { Free.push_back(Stack); }

private:
  /// Enough for the frames of a thread that has finished.
  static constexpr std::size_t TopFrames = 4096;

  /// A thread ends without returning, so where the runtime itself is built with
  /// ASan, the marks of its frames would outlive it.
  static void forgetFrames([[maybe_unused]] std::span<std::byte> Stack) {
#ifdef __SANITIZE_ADDRESS__
    ASAN_UNPOISON_MEMORY_REGION(Stack.data(), Stack.size());
#endif
  }

  Mapping Pages;
  /// The number of stacks that need no guard page added.
  unsigned Ready;
  std::vector<std::span<std::byte>> Free;
};

} // namespace pragmatune

#endif
