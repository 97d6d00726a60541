#include "runtime/backend/cpu/Block.h"

#include "runtime/backend/cpu/Compiler.h"

// The layer below boost::context::fiber, whose destructor would unwind a thread
// that is abandoned after a fault through the kernel's frames.
#include <boost/context/detail/fcontext.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <execinfo.h>
#include <utility>

namespace pragmatune {
namespace {

namespace context = boost::context::detail;

CpuIndex toIndex(const Extent &Size) {
  return {static_cast<unsigned>(Size[0]), static_cast<unsigned>(Size[1]),
          static_cast<unsigned>(Size[2])};
}

bool isSameSite(const CpuSite &A, const CpuSite &B) {
  return A.Line == B.Line && A.Id == B.Id &&
         (A.File == B.File || std::strcmp(A.File, B.File) == 0);
}

LaneMask bit(unsigned Lane) { return LaneMask{1} << Lane; }

/// The runner of this thread, if it checks. A variant's own thread-local
/// variables are too slow to reach at every access.
thread_local BlockRunner *Checked = nullptr;

BlockRunner &runner(void *Block) { return *static_cast<BlockRunner *>(Block); }

} // namespace

BlockRunner::BlockRunner(const CpuLaunch &Launch, CpuStacks &Stacks,
                         BlockQueue &Queue, LaunchChecker *Checks)
    : Launch(Launch), Stacks(Stacks), Queue(Queue),
      Variables(Launch.Module.exports().Variables()), State(*Variables.State),
      Shared(Launch.Module.staticShared(Variables)) {
  const Extent &Block = Launch.Shape.Block;
  *Variables.BlockSize = toIndex(Block);
  *Variables.GridSize = toIndex(Launch.Shape.Grid);
  formWarps();
  Stacks.prepare(Threads.size());
  Shared.push_back({reinterpret_cast<std::byte *>(Variables.DynamicShared),
                    Launch.Shape.DynamicShared, "dynamic shared memory"});
  bindCallbacks();
  if (!Checks)
    return;

  std::vector<CpuRegion> Private = {
      {Stacks.memory().data(), Stacks.memory().size()},
      {reinterpret_cast<std::byte *>(&State), sizeof State}};
  for (CpuIndex *Index : {Variables.ThreadIndex, Variables.BlockIndex,
                          Variables.BlockSize, Variables.GridSize})
    Private.push_back({reinterpret_cast<std::byte *>(Index), sizeof *Index});
  Checker = std::make_unique<AccessChecker>(*Checks, Shared, Private);
  Checked = this;
}

BlockRunner::~BlockRunner() {
  State.Block = nullptr;
  Checked = nullptr;
}

void BlockRunner::formWarps() {
  const Extent &Block = Launch.Shape.Block;
  Threads.resize(Block[0] * Block[1] * Block[2]);
  for (std::size_t I = 0; I < Threads.size(); ++I) {
    Threads[I].Index = unflatten(I, Block);
    Threads[I].Lane = I % Launch.Lanes;
    if (Threads[I].Lane == 0)
      Warps.push_back({std::span(Threads).subspan(
          I, std::min<std::size_t>(Launch.Lanes, Threads.size() - I))});
    Warps.back().Turns.push_back(&Threads[I]);
  }
  auto StartInMiddle = [](auto &Turns) {
    std::ranges::rotate(Turns, Turns.begin() + Turns.size() / 2);
  };
  StartInMiddle(Warps);
  for (Warp &Each : Warps)
    StartInMiddle(Each.Turns);
}

void BlockRunner::setDirection(bool Backwards) {
  if (std::exchange(Reversed, Backwards) == Backwards)
    return;
  std::ranges::reverse(Warps);
  for (Warp &Each : Warps)
    std::ranges::reverse(Each.Turns);
}

void BlockRunner::bindCallbacks() {
  State.Block = this;
  State.Source = CpuNoLane;
  State.WholeGrid = false;
  State.Barrier = [](void *Block, CpuSite Site, bool Vote) {
    runner(Block).barrier(Site, Vote);
  };
  State.Exchange = [](void *Block, CpuSite Site, LaneMask Mask,
                      LaneMask Value) {
    return runner(Block).exchange(Site, Mask, Value);
  };
  State.Yield = [](void *Block) { runner(Block).yield(); };
  State.Stop = [](void *Block, CpuSite Site, const char *Message,
                  bool AtLaunch) {
    runner(Block).stop(Site, Message,
                       AtLaunch ? Status::LaunchFailed : Status::Crashed);
  };
  State.KeepStep = [](void *Block, const void *At, bool Write,
                      const void *Place) {
    runner(Block).keepStep(At, Write, Place);
  };
  State.Access = [](void *Block, const void *At, std::size_t Size,
                    CpuAccess Kind, const void *Place) {
    if (BlockRunner &Self = runner(Block);
        Self.Checker && !Self.Checker->accessStrongly(At, Size, Place, Kind))
      Self.stopOutOfBounds(At, Size, Kind != CpuAccess::Load);
  };
  State.Fence = [](void *Block, bool WholeDevice) {
    if (runner(Block).Checker)
      runner(Block).Checker->fence(WholeDevice);
  };
  State.StartCopy = [](void *Block, void *To, const void *From, unsigned Size,
                       unsigned Valid) {
    runner(Block).startCopy(To, From, Size, Valid, __builtin_return_address(0));
  };
  State.EndCopies = [](void *Block, bool Commits, unsigned Pending) {
    BlockRunner &Self = runner(Block);
    Self.Copies.resize(Self.Threads.size());
    AsyncCopies &Own = Self.Copies[Self.numberOf(*Self.Current)];
    if (Commits)
      Own.commit();
    Own.wait(Pending, Self.Checker.get());
  };
}

void BlockRunner::connectHooks(const CpuLaunch &Launch) {
  CpuHooks &Hooks = *Launch.Module.exports().Hooks;
  Hooks = {};
  if (Launch.Level == Checks::None)
    return;
  Hooks.Read = [](const void *At, std::size_t Size, const void *Place) {
    if (Checked && !Checked->Checker->read(At, Size, Place))
      Checked->stopOutOfBounds(At, Size, /*Write=*/false);
  };
  Hooks.Write = [](const void *At, std::size_t Size, const void *Place) {
    if (Checked && !Checked->Checker->write(At, Size, Place))
      Checked->stopOutOfBounds(At, Size, /*Write=*/true);
  };
}

/// Blocks take turns at NaN, which spoils a sum but not a maximum, and at a
/// huge number, which spoils a maximum but not a product with zero.
std::byte BlockRunner::poisonShared() {
  // Out of step with the direction, so that each meets both.
  std::byte Poison = (Number + 1) / 2 % 2 ? std::byte{0x7f} : std::byte{0xff};
  for (const CpuRegion &Region : Shared)
    std::fill_n(Region.Start, Region.Size, Poison);
  std::fill_n(Shared.back().Start + Shared.back().Size, CpuSharedGuard, Poison);
  return Poison;
}

std::optional<CpuFault> BlockRunner::run(std::int64_t Block) {
  Number = Block;
  Yields = 0;
  SeenAtPause = -1;
  *Variables.BlockIndex = unflatten(Number, Launch.Shape.Grid);
  std::byte Poison = poisonShared();
  if (Checker)
    Checker->startBlock(Number, Poison);
  for (Thread &Each : Threads)
    Each.Now = Phase::New;
  Bypasser = nullptr;
  setDirection(Number % 2);
  enterWarp(Warps.front());
  switchTo(next(), Home);
  // What the checker has found came before whatever ended the block.
  if (auto Finding = Checker ? Checker->finishBlock() : std::nullopt)
    return Finding;

  const CpuRegion &Dynamic = Shared.back();
  const std::byte *Guard = Dynamic.Start + Dynamic.Size;
  if (!Fault && (Guard[0] != Poison ||
                 std::memcmp(Guard, Guard + 1, CpuSharedGuard - 1) != 0))
    Fault = {.Message = fmt::format(
                 "out-of-bounds write in shared memory, past the {} bytes of "
                 "its dynamic part, in block {}; 'check' names the line",
                 Dynamic.Size, toString(*Variables.BlockIndex))};
  return std::move(Fault);
}

void BlockRunner::makeCurrent(Thread &Next) {
  Current = &Next;
  *Variables.ThreadIndex = Next.Index;
  State.Lane = Next.Lane;
  State.Polls = 0;
  State.Returned = false;
  if (Checker)
    Checker->switchTo(numberOf(Next));
}

inline void BlockRunner::switchTo(Thread *Next, void *&From) {
  Saving = &From;
  if (Next)
    makeCurrent(*Next);
  if (Next && Next->Now == Phase::New)
    return start(*Next);
  // With nothing left to do here, a thread resumes straight in its kernel,
  // which spares a mispredicted return for each of our frames.
  context::ontop_fcontext(Next ? Next->Context : Home, this,
                          [](context::transfer_t Left) {
                            *runner(Left.data).Saving = Left.fctx;
                            return Left;
                          });
}

void BlockRunner::start(Thread &Fresh) {
  Fresh.Stack = Stacks.take();
  void *Context =
      context::make_fcontext(std::to_address(Fresh.Stack.end()),
                             Fresh.Stack.size(), [](context::transfer_t Left) {
                               *runner(Left.data).Saving = Left.fctx;
                               runner(Left.data).runThreads();
                             });
  context::jump_fcontext(Context, this);
}

void BlockRunner::runThreads() {
  auto *Run = Launch.Module.exports().Run;
  void *const *Arguments = Launch.Arguments.data();
  while (true) {
    Current->Polls = 0;
    Run(Arguments);
    if (!Copies.empty())
      State.EndCopies(this, /*Commits=*/true, 0);
    Current->Now = Phase::Done;
    if (!Bypasser && !State.Returned)
      Bypasser = Current;
    Thread *Next = next();
    if (!Next || Next->Now != Phase::New) {
      Stacks.release(Current->Stack);
      return switchTo(Next, Current->Context);
    }
    Next->Stack = Current->Stack;
    makeCurrent(*Next);
  }
}

void BlockRunner::wait() {
  if (Thread *Next = next(); Next != Current)
    switchTo(Next, Current->Context);
  else
    State.Returned = false;
}

void BlockRunner::barrier(CpuSite Site, bool Vote) {
  if (!Waiter) {
    Waiter = Current;
    BarrierSite = Site;
  } else if (!isSameSite(Site, BarrierSite)) {
    return stopAtOtherBarrier(Site);
  }
  Votes += Vote;
  Current->Now = Phase::AtBarrier;
  wait();
}

void BlockRunner::stopAtOtherBarrier(CpuSite Site) {
  setFault(BarrierSite,
           fmt::format("divergent barrier: {} waits here, and thread {} at "
                       "another barrier, at {}:{}",
                       describe(*Waiter), toString(Current->Index), Site.File,
                       Site.Line));
  switchTo(nullptr, Current->Context);
}

LaneMask BlockRunner::exchange(CpuSite Site, LaneMask Mask, LaneMask Value) {
  Current->Now = Phase::AtExchange;
  Current->Site = Site;
  Current->Mask = Mask;
  Current->Value = Value;
  Current->Source = std::exchange(State.Source, CpuNoLane);
  Running->Exchanging |= bit(State.Lane);
  wait();
  return Current->Mask;
}

void BlockRunner::yield() {
  Current->Now = Phase::Yielded;
  Running->Yielded |= bit(State.Lane);
  wait();
}

/// Kernels that use volatile memory in place of `__syncwarp` count on the lanes
/// of a warp moving together. One that only reads it may be polling.
void BlockRunner::keepStep(const void *Address, bool Write, const void *Place) {
  constexpr unsigned PollsBeforeYield = 64;
  if (reinterpret_cast<std::uintptr_t>(Address) -
          reinterpret_cast<std::uintptr_t>(Current->Stack.data()) <
      Current->Stack.size())
    return;
  Current->Polls = Write ? 0 : Current->Polls + 1;
  if (!Write && Current->Polls % PollsBeforeYield == 0)
    yield();
  CpuSite Site{"", 0};
  Site.Id = static_cast<const std::byte *>(Place) - Launch.Module.base();
  exchange(Site, 0, 0);
}

void BlockRunner::startCopy(void *To, const void *From, unsigned Size,
                            unsigned Valid, const void *Place) {
  if (Checker && Valid > 0 && !Checker->read(From, Valid, Place))
    return stopOutOfBounds(From, Valid, /*Write=*/false);
  Copies.resize(Threads.size());
  const std::span Data =
      Copies[numberOf(*Current)].start(To, From, Size, Valid);
  if (Checker && !Checker->startCopy(To, Data, Place))
    stopOutOfBounds(To, Size, /*Write=*/true);
}

void BlockRunner::stopOutOfBounds(const void *Address, std::size_t Size,
                                  bool Write) {
  // The thread never goes on, so nothing on its stack may own memory.
  std::array<char, 512> Message{};
  Checker->memory()
      .explain(Address, Size, Write)
      .copy(Message.data(), Message.size() - 1);
  stop({nullptr, 0}, Message.data(), Status::Crashed);
}

void BlockRunner::stop(CpuSite Site, std::string_view Message, Status Outcome) {
  if (Site.File && isLibrarySource(Site.File))
    Site.File = nullptr;
  setFault(Site, Outcome == Status::Crashed
                     ? fmt::format("{}, in {}", Message, describe(*Current))
                     : std::string(Message));
  Fault->Outcome = Outcome;
  if (!Site.File) {
    Fault->Calls.resize(64);
    Fault->Calls.resize(backtrace(Fault->Calls.data(), Fault->Calls.size()));
  }
  switchTo(nullptr, Current->Context);
}

void BlockRunner::enterWarp(Warp &Next) {
  Running = &Next;
  Turn = Next.Turns.data();
  LastTurn = Turn + Next.Turns.size();
}

inline BlockRunner::Thread *BlockRunner::next() {
  do {
    while (Turn != LastTurn)
      if (Thread *Next = *Turn++; Next->Now <= Phase::Ready)
        return Next;
  } while (startRound());
  return nullptr;
}

/// Picks the warp to run once no lane of the running one can go on.
bool BlockRunner::startRound() {
  if (Running->Exchanging && releaseExchanges()) {
    enterWarp(*Running);
  } else if (Running != &Warps.back()) {
    enterWarp(Running[1]);
  } else if (resumeYielded()) {
    pause();
    enterWarp(Warps.front());
  } else if (Waiter && !Fault) {
    releaseBarrier();
    enterWarp(Warps.front());
  } else {
    return false;
  }
  return !Fault;
}

bool BlockRunner::resumeYielded() {
  bool Any = false;
  for (Warp &Each : Warps) {
    for (; Each.Yielded; Each.Yielded &= Each.Yielded - 1) {
      Each.Lanes[std::countr_zero(Each.Yielded)].Now = Phase::Ready;
      Any = true;
    }
  }
  return Any;
}

/// Threads that go on yielding may be polling for another block.
void BlockRunner::pause() {
  constexpr int YieldsBeforePause = 16;
  if (++Yields % YieldsBeforePause != 0)
    return;
  if (Checker)
    Checker->suspend();
  if (!Queue.pause(SeenAtPause))
    Fault.emplace();
  if (Checker)
    Checker->resume();
}

void BlockRunner::waitForGrid() {
  if (Launch.blocks() > Queue.mostResident()) {
    setFault(BarrierSite,
             fmt::format("a barrier across the grid needs all {} blocks at "
                         "once, and the device holds {} of this size",
                         Launch.blocks(), Queue.mostResident()));
    Fault->Outcome = Status::LaunchFailed;
    return;
  }
  if (Checker)
    Checker->suspend();
  const std::optional<std::uint64_t> Passed = Queue.waitForGrid();
  if (Checker)
    Checker->resume();
  if (Passed && Checker)
    Checker->passGridBarrier(*Passed);
  else if (!Passed && Queue.isAbandoned())
    Fault.emplace();
  else if (!Passed)
    setFault(BarrierSite,
             fmt::format("divergent barrier: {} waits here for the grid, and "
                         "another block has ended",
                         describe(*Waiter)));
}

void BlockRunner::releaseBarrier() {
  if (Bypasser && !Launch.AllowsBypassing)
    return setFault(
        BarrierSite,
        fmt::format("divergent barrier: {} waits here, and thread {} goes past "
                    "it to the end of the kernel",
                    describe(*Waiter), toString(Bypasser->Index)));
  if (Checker)
    Checker->passBarrier();
  if (std::exchange(State.WholeGrid, false))
    waitForGrid();
  for (Thread &Each : Threads)
    if (Each.Now == Phase::AtBarrier)
      Each.Now = Phase::Ready;
  State.Votes = std::exchange(Votes, 0);
  Waiter = nullptr;
}

/// The living lanes of Member's mask, if all wait with that mask; or else 0.
LaneMask BlockRunner::namedGroup(const Thread &Member, LaneMask Alive) const {
  LaneMask Group = Member.Mask & Alive;
  if (Group & ~Running->Exchanging)
    return 0;
  for (LaneMask Rest = Group; Rest; Rest &= Rest - 1)
    if ((firstOf(Rest).Mask & Alive) != Group)
      return 0;
  return Group;
}

/// The lanes at one operation that has no mask. The earliest in the source goes
/// first, so that lanes in a branch catch up with those after it. Only a
/// volatile access, which may be under a lock, leaves yielded lanes behind.
LaneMask BlockRunner::convergedGroup() const {
  const CpuSite *Earliest = nullptr;
  LaneMask Group = 0;
  for (LaneMask Rest = Running->Exchanging; Rest; Rest &= Rest - 1) {
    const Thread &Member = firstOf(Rest);
    const CpuSite &Site = Member.Site;
    if (Member.Mask || (Running->Yielded && !Site.Id))
      continue;
    if (!Earliest || std::pair(Site.Line, Site.Id) <
                         std::pair(Earliest->Line, Earliest->Id)) {
      Earliest = &Site;
      Group = 0;
    }
    if (isSameSite(Site, *Earliest))
      Group |= bit(Member.Lane);
  }
  return Group;
}

void BlockRunner::checkExchange(LaneMask Group, LaneMask Alive) {
  std::array<ShuffleRead, CpuMaxLanes> Reads;
  std::size_t Count = 0;
  for (LaneMask Rest = Group; Rest; Rest &= Rest - 1)
    if (const Thread &Member = firstOf(Rest);
        Member.Source < Running->Lanes.size())
      Reads[Count++] = {Member.Lane, Member.Source,
                        !(Alive & bit(Member.Source)) &&
                            (!Member.Mask || Member.Mask & bit(Member.Source)),
                        Member.Site};
  // A lane that has left is ordered too, unless the mask leaves it out.
  const LaneMask All = ~LaneMask{0} >> (CpuMaxLanes - Running->Lanes.size()),
                 Mask = firstOf(Group).Mask,
                 Ordered = Group | (All & ~Alive & (Mask ? Mask : All));
  Checker->syncLanes(numberOf(Running->Lanes[0]), Ordered, Ordered == All,
                     {Reads.data(), Count});
}

void BlockRunner::release(LaneMask Group, LaneMask Alive) {
  if (Checker && Group)
    checkExchange(Group, Alive);
  Running->Exchanging &= ~Group;
  for (LaneMask Rest = Group; Rest; Rest &= Rest - 1) {
    Thread &Member = firstOf(Rest);
    State.Values[Member.Lane] = Member.Value;
    Member.Mask = Group;
    Member.Now = Phase::Ready;
  }
}

bool BlockRunner::releaseExchanges() {
  const LaneMask &Waiting = Running->Exchanging;
  LaneMask Alive = 0, Before = Waiting;
  for (const Thread &Each : Running->Lanes)
    if (Each.Now != Phase::Done)
      Alive |= bit(Each.Lane);
  for (LaneMask Rest = Waiting; Rest; Rest &= (Rest - 1) & Waiting)
    release(namedGroup(firstOf(Rest), Alive), Alive);
  if (Waiting == Before)
    release(convergedGroup(), Alive);
  if (Waiting == Before && !Running->Yielded) {
    const Thread &Stuck = firstOf(Waiting);
    setFault(Stuck.Site,
             fmt::format("divergent warp operation: {} waits here for lanes "
                         "{:#x}, and some of them wait elsewhere",
                         describe(Stuck), Stuck.Mask & Alive));
  }
  return Waiting != Before;
}

BlockRunner::Thread &BlockRunner::firstOf(LaneMask Lanes) const {
  return Running->Lanes[std::countr_zero(Lanes)];
}

std::string BlockRunner::describe(const Thread &Which) const {
  return Launch.describe(Number, numberOf(Which));
}

void BlockRunner::setFault(CpuSite Site, std::string_view Message) {
  Fault = {.Message = Site.File ? fmt::format("{}:{}: {}", Site.File, Site.Line,
                                              Message)
                                : std::string(Message)};
}

} // namespace pragmatune
