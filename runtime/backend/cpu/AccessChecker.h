// Finds what comparing outputs misses: races, reads of shared memory that
// nothing wrote or that a copy has not reached, accesses out of bounds, and
// values shuffled from lanes that have left.
//
// Every access of a checked variant calls in here. Bounds are checked in all
// blocks. For the rest, a block is followed: each four bytes that it uses have
// a cell with their last write and one read. Followed blocks run one at a time,
// so in a large launch only a sample of the blocks is.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_ACCESSCHECKER_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_ACCESSCHECKER_H

#include "runtime/backend/cpu/Launch.h"
#include "runtime/backend/cpu/MemoryMap.h"
#include "runtime/backend/cpu/Ordering.h"

#include <list>
#include <mutex>

namespace pragmatune {

struct ShadowAccess {
  enum Flag : std::uint8_t {
    /// It is atomic or volatile, and does not race with another that is.
    Strong = 1,
    /// It stored what was there already, which cannot mislead a reader.
    Quiet = 2,
    /// In the place of a read: it is a plain store that an atomic has replaced.
    Stored = Quiet,
    /// An atomic followed a plain read of the same thread, as in a loop around
    /// atomicCAS. Plain reads of such a location expect stale values.
    Peeked = 4,
    /// It is an asynchronous copy that nobody has waited for.
    InFlight = 8
  };

  Stamp When;
  ThreadId Who;
  /// The offset of its return address in the module.
  std::uint32_t Place : 24;
  /// One bit for each of the cell's bytes.
  std::uint32_t Bytes : 4;
  std::uint32_t Flags : 4;
};

struct ShadowCell {
  ShadowAccess Write, Read;
};

/// What the checkers of one launch share.
class LaunchChecker {
public:
  explicit LaunchChecker(const CpuLaunch &Launch);

  /// Returns whether so much has been followed that the rest is only sampled.
  bool isSampling() const { return SampleStride > 0; }

private:
  friend class AccessChecker;

  bool follows(std::int64_t Block) const;
  void noteFollowed(std::uint64_t MoreCells);

  const CpuLaunch &Launch;
  std::list<Mapping> Shadows;
  std::vector<MappedRegion> Globals;
  /// A block that is followed holds this while it runs.
  std::mutex Lock;
  LaunchOrder Order;
  std::uint64_t Cells = 0, Blocks = 0;
  std::atomic<std::int64_t> SampleStride = 0;
};

/// One lane's part in a shuffle.
struct ShuffleRead {
  unsigned Lane, Source;
  bool SourceHasLeft;
  CpuSite Site;
};

/// Checks the blocks of one BlockRunner. Place is always the return address of
/// a call from the variant.
class AccessChecker {
public:
  /// Private is the stacks and the built-in variables.
  AccessChecker(LaunchChecker &Shared, std::span<const CpuRegion> SharedMemory,
                std::span<const CpuRegion> Private);

  /// Shared memory has been filled with Poison.
  void startBlock(std::int64_t Number, std::byte Poison);
  /// Returns what was wrong with the block.
  std::optional<CpuFault> finishBlock();
  /// Other blocks may run between these two.
  void suspend();
  void resume();
  void switchTo(unsigned Thread) {
    settle();
    Order.switchTo(Thread);
  }

  /// These return false if the access is out of bounds, and must not be made. A
  /// write is announced before it is made.
  bool read(const void *Address, std::size_t Size, const void *Place) {
    return isHarmless(Address, Size, Place) ||
           checkRead(Address, Size, Place, /*IsStrong=*/false);
  }
  bool write(const void *Address, std::size_t Size, const void *Place) {
    return isHarmless(Address, Size, Place) ||
           checkWrite(Address, Size, Place, /*IsStrong=*/false);
  }
  bool accessStrongly(const void *Address, std::size_t Size, const void *Place,
                      CpuAccess Kind);
  bool startCopy(const void *To, std::span<const std::byte> Data,
                 const void *Place);
  void finishCopy(const void *To, std::size_t Size);
  const MemoryMap &memory() const { return Map; }

  void passBarrier();
  void passGridBarrier(std::uint64_t Count);
  void syncLanes(unsigned FirstThread, LaneMask Group, bool IsWhole,
                 std::span<const ShuffleRead> Reads);
  void fence(bool WholeDevice);

private:
  /// A store that has been announced. Whether it changes anything shows later.
  struct PendingWrite {
    const MappedRegion *Region = nullptr;
    std::size_t Offset = 0;
    std::vector<std::byte> Before;
    const void *Place = nullptr;
    unsigned Flags = 0;
  };
  /// Where a thread's undefined value came from.
  struct LostLane {
    unsigned Reader, Lane;
    CpuSite Site;
  };

  const MappedRegion *&regionAt(const void *Place) {
    return Recent[reinterpret_cast<std::uintptr_t>(Place) / 4 % Recent.size()];
  }
  bool isHarmless(const void *Address, std::size_t Size, const void *Place) {
    const MappedRegion *Region = regionAt(Place);
    return Region->holds(Address, Size) && !(IsFollowed && Region->Cells);
  }
  const MappedRegion *find(const void *Address, std::size_t Size,
                           const void *Place);
  bool checkRead(const void *Address, std::size_t Size, const void *Place,
                 bool IsStrong);
  bool checkWrite(const void *Address, std::size_t Size, const void *Place,
                  bool IsStrong);
  void settle() {
    if (Pending.Region)
      recordPending();
  }
  void recordPending();
  void recordWrite(const MappedRegion &Region, std::size_t Offset,
                   std::span<const std::byte> Other, const void *Place,
                   unsigned Flags);
  ShadowAccess access(const void *Place, unsigned Bytes, unsigned Flags) const;
  bool isStale(const MappedRegion &Region, const ShadowAccess &Old) const {
    return Region.IsShared && Order.isBeforeBlock(Old.When);
  }
  bool conflicts(const MappedRegion &Region, const ShadowAccess &Old,
                 unsigned Bytes, bool IsStrong) const;

  std::string locate(const ShadowAccess &Access) const;
  std::string describe(ThreadId Who) const;
  [[gnu::cold]] void reportConflict(const MappedRegion &Region,
                                    const ShadowCell &Cell,
                                    const ShadowAccess &Old,
                                    const ShadowAccess &New, bool Writes);
  [[gnu::cold]] void reportUnwritten(const MappedRegion &Region,
                                     std::size_t Offset, const void *Place);
  [[gnu::cold]] void reportLostLane(const void *Place);

  LaunchChecker &Shared;
  const CpuLaunch &Launch;
  std::list<Mapping> Shadows;
  MemoryMap Map;
  /// The region that each instruction used last.
  std::array<const MappedRegion *, 2048> Recent;
  BlockOrder Order;
  std::unique_lock<std::mutex> Turn{Shared.Lock, std::defer_lock};

  bool IsFollowed = false, IsSuspended = false, HasUndefined = false;
  std::byte Poison{};
  std::uint64_t Cells = 0;
  PendingWrite Pending;
  /// The latest plain reads, for ShadowAccess::Peeked.
  std::array<std::pair<ThreadId, const void *>, 8> LastReads{};
  unsigned Reads = 0;
  std::vector<std::optional<LostLane>> Undefined;
  /// A read of unwritten memory is often half of a race, which says more.
  std::string Race, Unwritten;
};

} // namespace pragmatune

#endif
