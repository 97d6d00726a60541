// Runs blocks on one core. A thread runs until it ends or waits, and then the
// next lane of its warp does; a warp runs until all of it is at a barrier. Only
// a thread that waits keeps a stack, so a kernel that never waits switches no
// fibers: its threads are calls in a loop.
//
// Turns start in the middle of a warp and of the block, and go backwards in
// every other block. So where a barrier is missing, some reader comes before
// its writer, whichever way the data flows.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_BLOCK_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_BLOCK_H

#include "runtime/backend/cpu/AsyncCopies.h"
#include "runtime/backend/cpu/BlockQueue.h"

namespace pragmatune {

/// Lives on the thread of the core that it serves.
class BlockRunner {
public:
  /// Checks is null unless the launch is checked.
  BlockRunner(const CpuLaunch &Launch, CpuStacks &Stacks, BlockQueue &Queue,
              LaunchChecker *Checks);
  BlockRunner(const BlockRunner &) = delete;
  BlockRunner &operator=(const BlockRunner &) = delete;
  ~BlockRunner();

  /// Tells the variant where to report its plain accesses, if anywhere.
  static void connectHooks(const CpuLaunch &Launch);

  /// Blocks are numbered with x fastest. After a fault, run no more. A fault
  /// with no message only follows from another block's.
  std::optional<CpuFault> run(std::int64_t Block);

private:
  enum class Phase : std::uint8_t {
    New,
    Ready,
    Yielded,
    AtBarrier,
    AtExchange,
    Done
  };

  struct Thread {
    CpuIndex Index;
    unsigned Lane = 0;
    Phase Now = Phase::New;
    void *Context = nullptr;
    std::span<std::byte> Stack;
    /// The exchange that it waits at. Mask becomes the lanes that came.
    CpuSite Site;
    LaneMask Mask = 0, Value = 0;
    unsigned Source = CpuNoLane;
    /// Its volatile loads since its last volatile store.
    unsigned Polls = 0;
  };

  struct Warp {
    std::span<Thread> Lanes;
    /// The same threads, in the order in which they run.
    std::vector<Thread *> Turns;
    LaneMask Exchanging = 0, Yielded = 0;
  };

  void formWarps();
  void bindCallbacks();
  void setDirection(bool Backwards);
  std::byte poisonShared();

  // These run on the threads' stacks.
  void runThreads();
  void barrier(CpuSite Site, bool Vote);
  LaneMask exchange(CpuSite Site, LaneMask Mask, LaneMask Value);
  void yield();
  [[gnu::cold]] void stopAtOtherBarrier(CpuSite Site);
  void keepStep(const void *Address, bool Write, const void *Place);
  void startCopy(void *To, const void *From, unsigned Size, unsigned Valid,
                 const void *Place);
  [[gnu::cold]] void stopOutOfBounds(const void *Address, std::size_t Size,
                                     bool Write);
  void stop(CpuSite Site, std::string_view Message, Status Outcome);
  void wait();

  /// Null once the block has ended or faulted.
  Thread *next();
  bool startRound();
  void enterWarp(Warp &Next);
  bool resumeYielded();
  void pause();
  void waitForGrid();
  void releaseBarrier();
  bool releaseExchanges();
  LaneMask namedGroup(const Thread &Member, LaneMask Alive) const;
  LaneMask convergedGroup() const;
  void release(LaneMask Group, LaneMask Alive);
  void checkExchange(LaneMask Group, LaneMask Alive);
  Thread &firstOf(LaneMask Lanes) const;

  void start(Thread &Fresh);
  void makeCurrent(Thread &Next);
  /// Goes on with Next, or with none in `run`, and saves where it was in From.
  void switchTo(Thread *Next, void *&From);
  unsigned numberOf(const Thread &Which) const {
    return &Which - Threads.data();
  }
  std::string describe(const Thread &Which) const;
  void setFault(CpuSite Site, std::string_view Message);

  const CpuLaunch &Launch;
  CpuStacks &Stacks;
  BlockQueue &Queue;
  CpuVariables Variables;
  CpuState &State;
  std::vector<CpuRegion> Shared;
  std::unique_ptr<AccessChecker> Checker;
  std::vector<Thread> Threads;
  /// One for each thread, once any has made a copy.
  std::vector<AsyncCopies> Copies;
  /// In the order in which they run.
  std::vector<Warp> Warps;
  bool Reversed = false;

  std::int64_t Number = 0;
  /// How often the block has resumed threads that yielded, and what
  /// BlockQueue::pause remembers.
  std::int64_t Yields = 0, SeenAtPause = -1;

  Thread *Current = nullptr;
  Warp *Running = nullptr;
  /// The turns of the running warp that are still to come.
  Thread **Turn = nullptr, **LastTurn = nullptr;
  /// The first thread to reach the barrier, and the first to end with no
  /// return.
  Thread *Waiter = nullptr, *Bypasser = nullptr;
  CpuSite BarrierSite;
  unsigned Votes = 0;

  void *Home = nullptr;
  /// Where the fiber that has just been left wants its context kept.
  void **Saving = nullptr;
  std::optional<CpuFault> Fault;
};

} // namespace pragmatune

#endif
