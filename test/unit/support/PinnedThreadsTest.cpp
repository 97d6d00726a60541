#include "runtime/support/PinnedThreads.h"

#include "runtime/support/Process.h"

#include <gtest/gtest.h>

#include <future>
#include <thread>

using namespace pragmatune;

namespace {

cpu_set_t coresOf(std::jthread &Thread) {
  cpu_set_t Cores{};
  pthread_getaffinity_np(Thread.native_handle(), sizeof Cores, &Cores);
  return Cores;
}

TEST(PinnedThreads, GivesEachThreadOfAPoolItsOwnCoreForAWhile) {
  const std::size_t Cores = usableCores();
  std::promise<void> Over;
  std::vector<std::jthread> Pool(Cores);
  const std::shared_future<void> End = Over.get_future();
  for (std::jthread &Thread : Pool)
    Thread = std::jthread([End] { End.wait(); });
  {
    const PinnedThreads Pinned;
    cpu_set_t All{};
    for (std::jthread &Thread : Pool) {
      const cpu_set_t Own = coresOf(Thread);
      EXPECT_EQ(CPU_COUNT(&Own), 1);
      CPU_OR(&All, &All, &Own);
    }
    EXPECT_EQ(CPU_COUNT(&All), Cores);
    EXPECT_EQ(usableCores(), Cores);
  }
  for (std::jthread &Thread : Pool) {
    const cpu_set_t Own = coresOf(Thread);
    EXPECT_EQ(CPU_COUNT(&Own), Cores);
  }
  Over.set_value();
}

} // namespace
