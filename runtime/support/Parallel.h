#ifndef PRAGMATUNE_RUNTIME_SUPPORT_PARALLEL_H
#define PRAGMATUNE_RUNTIME_SUPPORT_PARALLEL_H

#include "runtime/support/Process.h"

#include <algorithm>
#include <atomic>
#include <future>

namespace pragmatune {

/// Calls Work with each number below Count, on a few threads, and passes on an
/// exception. More threads would mostly add memory.
template <typename Job> void inParallel(std::size_t Count, const Job &Work) {
  constexpr std::size_t MostThreads = 4;
  std::atomic<std::size_t> Next = 0;
  std::vector<std::future<void>> Threads(
      std::min({Count, usableCores(), MostThreads}));
  for (std::future<void> &Thread : Threads)
    Thread = std::async(std::launch::async, [&] {
      for (std::size_t I = Next++; I < Count; I = Next++)
        Work(I);
    });
  for (std::future<void> &Thread : Threads)
    Thread.get();
}

} // namespace pragmatune

#endif
