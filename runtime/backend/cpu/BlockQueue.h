// Shares out the blocks of a launch among worker threads, of which only as many
// run as there are cores. A block's shared memory is its thread's, so a block
// that waits for others keeps its thread and gives its core to another.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_BLOCKQUEUE_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_BLOCKQUEUE_H

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <semaphore>

namespace pragmatune {

class BlockQueue {
public:
  /// Each worker calls Work, which takes blocks until there are none.
  BlockQueue(std::int64_t Blocks, unsigned ThreadsPerBlock,
             std::function<void()> Work);

  /// Runs the launch on this thread and Cores - 1 others, and waits for it.
  void run(std::int64_t Cores);
  void addCores(std::int64_t More);

  /// Blocks come in order, so that one may wait for an earlier one, and so that
  /// all blocks before a faulty one do run.
  std::optional<std::int64_t> take();
  /// Returns whether the worker should take another.
  bool finishBlock();
  /// Ends the launch after a fault.
  void abandon();

  /// Lets other blocks run, for which this one may be polling. Returns false if
  /// the launch has been abandoned. Seen is the block's own, and starts as -1.
  bool pause(std::int64_t &Seen);
  /// Returns how many barriers the grid has passed with this one, or nothing if
  /// some block will never reach it.
  std::optional<std::uint64_t> waitForGrid();

  /// Returns how many blocks can be under way at once.
  std::int64_t mostResident() const { return MostResident; }
  bool isAbandoned() const { return Abandoned; }

private:
  using Turn = std::binary_semaphore;

  void work();
  bool canStartWorker() const;
  void startWorker();
  void passCore(bool PrefersNewWorker);
  void releaseBarrier();

  const std::int64_t Count, MostResident;
  const std::function<void()> Work;
  std::atomic<std::int64_t> Next = 0, Finished = 0, Waiting = 0;
  std::atomic<bool> Abandoned = false;

  std::mutex Lock;
  std::deque<std::future<void>> Threads;
  std::deque<Turn *> Runnable, AtBarrier;
  std::int64_t Workers = 0, IdleCores = 0;
  std::uint64_t Barriers = 0;
};

} // namespace pragmatune

#endif
