// Decides whether CUDA's rules order an earlier access before what the running
// thread does now. One clock serves the launch, and advances at each event that
// synchronizes, so a question costs a few comparisons and no vector clock.
//
// Between blocks, an access is ordered if a fence and then an atomic or a
// volatile store have published it, and the running thread has since seen such
// a store. Which location that was is not asked, so a race can hide behind an
// unrelated flag, but correct code raises no alarm.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_ORDERING_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_ORDERING_H

#include "runtime/backend/cpu/Stacks.h"
#include "runtime/backend/cpu/prelude/Abi.h"

#include <atomic>
#include <cstdint>
#include <unordered_map>

namespace pragmatune {

/// A reading of the clock. Nothing happens at 0.
using Stamp = std::uint32_t;
/// A block's number times CpuMaxThreads, plus the thread's within it.
using ThreadId = std::uint32_t;

/// What the blocks of a launch share. One block at a time may use it.
struct LaunchOrder {
  Stamp Now = 1, GridBarrier = 1;
  std::uint64_t GridBarriers = 0;
  /// For a thread, a warp or a block: its accesses before this are published.
  std::unordered_map<std::uint64_t, Stamp> Published;
  /// A block that is not followed may have passed a message on.
  std::atomic<bool> HasUnseenFence = false;
};

class BlockOrder {
public:
  BlockOrder(LaunchOrder &Launch, unsigned Threads, unsigned Lanes);

  void startBlock(std::int64_t Number);
  void switchTo(unsigned Index) {
    Thread = Index;
    Current = First + Index;
  }
  ThreadId current() const { return Current; }
  Stamp now() const { return Launch.Now; }
  /// Returns whether When was before this block started.
  bool isBeforeBlock(Stamp When) const { return When < Started; }

  /// Returns whether what Who did at When is ordered before the present.
  bool follows(ThreadId Who, Stamp When) const {
    return When < Launch.GridBarrier || Who == Current ||
           (Who - First < CpuMaxThreads && followsInBlock(Who - First, When)) ||
           (When < observed() && isPublished(Who, When));
  }
  /// Returns the time of the latest atomic or volatile store that the running
  /// thread knows of.
  Stamp observed() const { return std::max(Observed[Thread], BlockObserved); }

  void passBarrier();
  /// Count is the number of barriers that the grid has passed, with this one.
  void passGridBarrier(std::uint64_t Count);
  /// IsWhole says that Group has all the lanes of the warp.
  void syncLanes(unsigned FirstThread, LaneMask Group, bool IsWhole);
  void fence(bool WholeDevice);
  /// The running thread makes an atomic or a volatile store.
  void signal();
  /// The running thread reads such a store, which was made at When.
  void observe(Stamp When);

private:
  bool followsInBlock(unsigned Other, Stamp When) const {
    return When < Barrier ||
           (Other >> LaneBits == Thread >> LaneBits &&
            (When < WarpSyncs[Thread >> LaneBits] ||
             When < LaneSyncs[(Thread << LaneBits) + Other % Lanes]));
  }
  bool isPublished(ThreadId Who, Stamp When) const;

  LaunchOrder &Launch;
  const unsigned Lanes, LaneBits;
  ThreadId First = 0, Current = 0;
  unsigned Thread = 0;
  Stamp Started = 0, Barrier = 0, BlockObserved = 0;
  /// For each warp: when all its lanes last met.
  std::vector<Stamp> WarpSyncs;
  /// For each thread and lane: when they last met in a part of their warp.
  std::vector<Stamp> LaneSyncs;
  std::vector<Stamp> Observed;
  /// What fences have covered, and the block's next signal will publish.
  std::unordered_map<std::uint64_t, Stamp> Fenced;
};

} // namespace pragmatune

#endif
