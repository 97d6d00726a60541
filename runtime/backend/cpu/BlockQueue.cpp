#include "runtime/backend/cpu/BlockQueue.h"

#include <algorithm>
#include <utility>

namespace pragmatune {
namespace {

/// The threads that an NVIDIA H100 holds at once, and a limit on our workers.
constexpr std::int64_t ResidentThreads = 132 * 2048, ResidentBlocks = 1056;

} // namespace

BlockQueue::BlockQueue(std::int64_t Blocks, unsigned ThreadsPerBlock,
                       std::function<void()> Work)
    : Count(Blocks),
      MostResident(std::min(ResidentBlocks, ResidentThreads / ThreadsPerBlock)),
      Work(std::move(Work)) {}

void BlockQueue::run(std::int64_t Cores) {
  Workers = 1;
  addCores(std::min(Cores, Count) - 1);
  std::packaged_task<void()> Own([this] { work(); });
  Own();
  for (std::size_t Joined = 0;; ++Joined) {
    std::unique_lock Held(Lock);
    if (Joined == Threads.size())
      break;
    const std::future<void> &Thread = Threads[Joined];
    Held.unlock();
    Thread.wait();
  }
  Own.get_future().get();
  for (std::future<void> &Thread : Threads)
    Thread.get();
}

void BlockQueue::addCores(std::int64_t More) {
  const std::scoped_lock Held(Lock);
  while (More-- > 0)
    passCore(/*PrefersNewWorker=*/true);
}

void BlockQueue::work() {
  const auto Leave = [this] {
    const std::scoped_lock Held(Lock);
    --Workers;
    // The others have ended, and will not come.
    if (!AtBarrier.empty() && std::ssize(AtBarrier) + Finished == Count)
      releaseBarrier();
    passCore(/*PrefersNewWorker=*/false);
  };
  try {
    Work();
  } catch (...) {
    abandon();
    Leave();
    throw;
  }
  Leave();
}

std::optional<std::int64_t> BlockQueue::take() {
  const std::int64_t Block = Next++;
  return Block < Count ? std::optional(Block) : std::nullopt;
}

bool BlockQueue::finishBlock() {
  ++Finished;
  return Waiting == 0;
}

void BlockQueue::abandon() {
  const std::scoped_lock Held(Lock);
  Next = Count;
  Abandoned = true;
  releaseBarrier();
}

bool BlockQueue::canStartWorker() const {
  return Next < Count && Workers < MostResident;
}

void BlockQueue::startWorker() {
  Threads.push_back(std::async(std::launch::async, [this] { work(); }));
  ++Workers;
}

void BlockQueue::passCore(bool PrefersNewWorker) {
  if (canStartWorker() && (PrefersNewWorker || Runnable.empty()))
    return startWorker();
  if (Runnable.empty()) {
    ++IdleCores;
    return;
  }
  --Waiting;
  Runnable.front()->release();
  Runnable.pop_front();
}

void BlockQueue::releaseBarrier() {
  Waiting += std::ssize(AtBarrier);
  std::ranges::move(std::exchange(AtBarrier, {}), std::back_inserter(Runnable));
  for (std::int64_t Idle = std::exchange(IdleCores, 0); Idle > 0; --Idle)
    passCore(/*PrefersNewWorker=*/false);
}

bool BlockQueue::pause(std::int64_t &Seen) {
  Turn Own(0);
  std::unique_lock Held(Lock);
  // If no block has ended since last time, those under way may not be enough.
  const bool IsStuck = std::exchange(Seen, Finished) == Finished;
  if (Runnable.empty() && !(IsStuck && canStartWorker())) {
    Held.unlock();
    std::this_thread::yield();
    return !Abandoned;
  }
  ++Waiting;
  Runnable.push_back(&Own);
  passCore(IsStuck);
  Held.unlock();
  Own.acquire();
  // Whoever released it may still be using it.
  Held.lock();
  return !Abandoned;
}

std::optional<std::uint64_t> BlockQueue::waitForGrid() {
  Turn Own(0);
  std::unique_lock Held(Lock);
  const std::uint64_t Number = Barriers + 1;
  if (Abandoned || Finished > 0)
    return std::nullopt;
  if (std::ssize(AtBarrier) + 1 == Count) {
    releaseBarrier();
    return ++Barriers;
  }
  AtBarrier.push_back(&Own);
  passCore(/*PrefersNewWorker=*/true);
  Held.unlock();
  Own.acquire();
  Held.lock();
  return Barriers >= Number ? std::optional(Number) : std::nullopt;
}

} // namespace pragmatune
