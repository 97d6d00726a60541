#include "runtime/backend/cpu/AccessChecker.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace pragmatune {
namespace {

/// All blocks are followed until they have made this many accesses of four
/// bytes, which takes a fraction of a second and at most 200 MB.
constexpr std::uint64_t FollowedCells = 1 << 23;
/// The clock must not wrap within a block.
constexpr Stamp LatestStart = 1U << 31;
constexpr std::size_t CellBytes = 4;

const MappedRegion &noRegion() {
  static const MappedRegion Empty;
  return Empty;
}

/// Only what the user declared has cells.
MappedRegion withCells(const CpuRegion &Region, std::list<Mapping> &Shadows,
                       bool IsShared) {
  MappedRegion Mapped{Region, nullptr, IsShared};
  if (!Region.Name.empty())
    Mapped.Cells = reinterpret_cast<ShadowCell *>(
        Shadows.emplace_back((Region.Size / CellBytes + 1) * sizeof(ShadowCell))
            .data());
  return Mapped;
}

/// Calls Action with each cell of an access, the bytes that it has there, and
/// the offset of the first of those.
template <typename Function>
void forEachCell(const MappedRegion &Region, std::size_t Offset,
                 std::size_t Size, const Function &Action) {
  for (const std::size_t End = Offset + Size; Offset < End;) {
    const std::size_t Skip = Offset % CellBytes,
                      Count = std::min(CellBytes - Skip, End - Offset);
    Action(Region.Cells[Offset / CellBytes], ((1U << Count) - 1) << Skip,
           Offset, Count);
    Offset += Count;
  }
}

} // namespace

LaunchChecker::LaunchChecker(const CpuLaunch &Launch) : Launch(Launch) {
  for (const auto *Regions : {&Launch.Module.globals(), &Launch.Memory})
    for (const CpuRegion &Region : *Regions)
      Globals.push_back(withCells(Region, Shadows, /*IsShared=*/false));
}

/// Neighbours are the likeliest to race, so a sample has pairs. It also has the
/// last blocks, where the data ends.
bool LaunchChecker::follows(std::int64_t Block) const {
  const std::int64_t Stride = SampleStride;
  return Stride == 0 || (Launch.blocks() - 1 - Block) % Stride < 2;
}

void LaunchChecker::noteFollowed(std::uint64_t MoreCells) {
  Cells += MoreCells;
  // The sample costs half as much again. An odd stride meets all columns.
  if (++Blocks >= 2 && Cells > FollowedCells && !isSampling())
    SampleStride = 4 * Launch.blocks() / static_cast<std::int64_t>(Blocks) | 1;
}

AccessChecker::AccessChecker(LaunchChecker &Shared,
                             std::span<const CpuRegion> SharedMemory,
                             std::span<const CpuRegion> Private)
    : Shared(Shared), Launch(Shared.Launch), Map([&] {
        std::vector<MappedRegion> Regions = Shared.Globals;
        for (const CpuRegion &Region : SharedMemory)
          Regions.push_back(withCells(Region, Shadows, /*IsShared=*/true));
        for (const CpuRegion &Region : Private)
          Regions.push_back({Region});
        return Regions;
      }()),
      Order(Shared.Order, Launch.threadsPerBlock(), Launch.Lanes),
      Undefined(Launch.threadsPerBlock()) {
  Recent.fill(&noRegion());
}

void AccessChecker::startBlock(std::int64_t Number, std::byte Filler) {
  if (!Shared.follows(Number))
    return;
  Turn.lock();
  IsFollowed = Order.now() < LatestStart;
  Poison = Filler;
  Cells = 0;
  Order.startBlock(Number);
  if (std::exchange(HasUndefined, false))
    std::ranges::fill(Undefined, std::nullopt);
}

std::optional<CpuFault> AccessChecker::finishBlock() {
  if (!Turn)
    return std::nullopt;
  settle();
  Shared.noteFollowed(Cells);
  IsFollowed = false;
  Turn.unlock();
  if (Race.empty() && Unwritten.empty())
    return std::nullopt;
  return CpuFault{Status::Wrong, Race.empty() ? Unwritten : Race};
}

void AccessChecker::suspend() {
  settle();
  IsSuspended = Turn.owns_lock();
  if (IsSuspended)
    Turn.unlock();
}

void AccessChecker::resume() {
  if (IsSuspended)
    Turn.lock();
}

const MappedRegion *AccessChecker::find(const void *Address, std::size_t Size,
                                        const void *Place) {
  const MappedRegion *&Region = regionAt(Place);
  if (Region->holds(Address, Size))
    return Region;
  if (const MappedRegion *Found = Map.find(Address, Size))
    return Region = Found;
  // What a kernel allocates for itself may be anywhere.
  return Launch.Module.usesHeap() && !Map.nearest(Address) ? &noRegion()
                                                           : nullptr;
}

ShadowAccess AccessChecker::access(const void *Place, unsigned Bytes,
                                   unsigned Flags) const {
  return {Order.now(), Order.current(),
          static_cast<std::uint32_t>(static_cast<const std::byte *>(Place) -
                                     Launch.Module.base()),
          Bytes, Flags};
}

inline bool AccessChecker::conflicts(const MappedRegion &Region,
                                     const ShadowAccess &Old, unsigned Bytes,
                                     bool IsStrong) const {
  if (!(Old.Bytes & Bytes) || isStale(Region, Old))
    return false;
  if (Old.Flags & ShadowAccess::InFlight)
    return true;
  if (Old.Flags & ShadowAccess::Strong &&
      (IsStrong || Old.When <= Order.observed()))
    return false;
  return !Order.follows(Old.Who, Old.When);
}

bool AccessChecker::checkRead(const void *Address, std::size_t Size,
                              const void *Place, bool IsStrong) {
  const MappedRegion *Region = find(Address, Size, Place);
  if (!Region)
    return Launch.Level == Checks::Races && Map.nearest(Address);
  if (!IsFollowed || !Region->Cells)
    return true;
  const std::size_t Offset = Region->offsetOf(Address);
  if (Pending.Region == Region &&
      Offset < Pending.Offset + Pending.Before.size() &&
      Pending.Offset < Offset + Size)
    recordPending();
  if (!IsStrong)
    LastReads[Reads++ % LastReads.size()] = {Order.current(), Address};

  bool IsWritten = !Region->IsShared;
  forEachCell(
      *Region, Offset, Size,
      [&](ShadowCell &Cell, unsigned Bytes, std::size_t, std::size_t) {
        ++Cells;
        const ShadowAccess &Write = Cell.Write;
        IsWritten |= !Order.isBeforeBlock(Write.When);
        if (!(Write.Flags & (ShadowAccess::Quiet | ShadowAccess::Peeked)) &&
            conflicts(*Region, Write, Bytes, IsStrong))
          reportConflict(*Region, Cell, Write, access(Place, Bytes, 0),
                         /*Writes=*/false);
        if (IsStrong)
          return Order.observe(Write.Flags & ShadowAccess::Strong ? Write.When
                                                                  : 0);
        // Of two reads, the one to keep is that which a write is less
        // likely to follow.
        if (isStale(*Region, Cell.Read) ||
            Order.follows(Cell.Read.Who, Cell.Read.When))
          Cell.Read = access(Place, Bytes, 0);
      });
  if (!IsWritten && !IsStrong)
    reportUnwritten(*Region, Offset, Place);
  return true;
}

bool AccessChecker::checkWrite(const void *Address, std::size_t Size,
                               const void *Place, bool IsStrong) {
  const MappedRegion *Region = find(Address, Size, Place);
  if (!Region || !IsFollowed || !Region->Cells)
    return Region;
  settle();
  if (Undefined[Order.current() % CpuMaxThreads])
    reportLostLane(Place);
  if (IsStrong)
    Order.signal();
  const auto *Bytes = static_cast<const std::byte *>(Address);
  Pending.Region = Region;
  Pending.Offset = Region->offsetOf(Address);
  Pending.Before.assign(Bytes, Bytes + Size);
  Pending.Place = Place;
  Pending.Flags = IsStrong ? ShadowAccess::Strong : 0;
  return true;
}

bool AccessChecker::accessStrongly(const void *Address, std::size_t Size,
                                   const void *Place, CpuAccess Kind) {
  settle();
  if (Kind == CpuAccess::Store)
    return checkWrite(Address, Size, Place, /*IsStrong=*/true);
  if (Kind == CpuAccess::Load)
    return checkRead(Address, Size, Place, /*IsStrong=*/true);

  if (!checkWrite(Address, Size, Place, /*IsStrong=*/true))
    return false;
  if (!Pending.Region)
    return true;
  const MappedRegion &Region = *Pending.Region;
  const ShadowAccess &Old = Region.Cells[Pending.Offset / CellBytes].Write;
  if (isStale(Region, Old) && Kind == CpuAccess::Update)
    reportUnwritten(Region, Pending.Offset, Place);
  if (std::ranges::count(LastReads, std::pair(Order.current(), Address)))
    Pending.Flags |= ShadowAccess::Peeked;
  Order.observe(Old.Flags & ShadowAccess::Strong ? Old.When : 0);
  return true;
}

void AccessChecker::recordPending() {
  const MappedRegion *Region = std::exchange(Pending.Region, nullptr);
  recordWrite(*Region, Pending.Offset, Pending.Before, Pending.Place,
              Pending.Flags);
}

/// The write exchanges Other and what is in memory now, one way or the other.
void AccessChecker::recordWrite(const MappedRegion &Region, std::size_t Offset,
                                std::span<const std::byte> Other,
                                const void *Place, unsigned Flags) {
  const bool IsStrong = Flags & ShadowAccess::Strong;
  forEachCell(
      Region, Offset, Other.size(),
      [&](ShadowCell &Cell, unsigned Bytes, std::size_t At, std::size_t Count) {
        ++Cells;
        ShadowAccess &Old = Cell.Write, New = access(Place, Bytes, Flags);
        const bool IsFirst = isStale(Region, Old);
        if (IsStrong && !IsFirst)
          New.Flags |= Old.Flags & ShadowAccess::Peeked;
        if (!IsFirst && std::equal(Region.Start + At, Region.Start + At + Count,
                                   &Other[At - Offset])) {
          // An atomic that changes nothing has only read.
          if (IsStrong && Old.When)
            return;
          New.Flags |= ShadowAccess::Quiet;
        } else if (!(Old.Flags & Flags & ShadowAccess::InFlight) &&
                   conflicts(Region, Old, Bytes, IsStrong)) {
          reportConflict(Region, Cell, Old, New, /*Writes=*/true);
        } else if (!(New.Flags & ShadowAccess::Peeked) &&
                   conflicts(Region, Cell.Read, Bytes, IsStrong)) {
          reportConflict(Region, Cell, Cell.Read, New, /*Writes=*/true);
        }
        // Later atomics have to follow a plain store too, so it is kept.
        if (IsStrong && !IsFirst && Old.When &&
            !(Old.Flags & (ShadowAccess::Strong | ShadowAccess::InFlight))) {
          Cell.Read = Old;
          Cell.Read.Flags = ShadowAccess::Stored;
        }
        if (Old.Who == New.Who && Old.When == New.When &&
            Old.Flags == New.Flags)
          New.Bytes |= Old.Bytes;
        Old = New;
      });
}

bool AccessChecker::startCopy(const void *To, std::span<const std::byte> Data,
                              const void *Place) {
  const MappedRegion *Region = find(To, Data.size(), Place);
  settle();
  if (Region && IsFollowed && Region->Cells)
    recordWrite(*Region, Region->offsetOf(To), Data, Place,
                ShadowAccess::InFlight);
  return Region;
}

void AccessChecker::finishCopy(const void *To, std::size_t Size) {
  settle();
  const MappedRegion *Region = IsFollowed ? Map.find(To, Size) : nullptr;
  if (Region && Region->Cells)
    forEachCell(*Region, Region->offsetOf(To), Size,
                [&](ShadowCell &Cell, unsigned, std::size_t, std::size_t) {
                  Cell.Write.When = Order.now();
                  Cell.Write.Who = Order.current();
                  Cell.Write.Flags &= ~ShadowAccess::InFlight;
                });
}

void AccessChecker::passBarrier() {
  settle();
  if (IsFollowed)
    Order.passBarrier();
}

void AccessChecker::passGridBarrier(std::uint64_t Count) {
  if (IsFollowed)
    Order.passGridBarrier(Count);
}

/// A value from a lane that has left is harmless until it is stored, and it
/// spreads through further shuffles.
void AccessChecker::syncLanes(unsigned FirstThread, LaneMask Group,
                              bool IsWhole,
                              std::span<const ShuffleRead> Reads) {
  settle();
  if (!IsFollowed)
    return;
  Order.syncLanes(FirstThread, Group, IsWhole);
  HasUndefined |= std::ranges::any_of(Reads, &ShuffleRead::SourceHasLeft);
  if (!HasUndefined)
    return;
  const auto Before = Undefined;
  for (const ShuffleRead &Read : Reads) {
    std::optional<LostLane> &Own = Undefined[FirstThread + Read.Lane];
    const bool IsBroadcast =
        std::ranges::count(Reads, Read.Source, &ShuffleRead::Source) > 2;
    if (Read.SourceHasLeft && !Own)
      Own = {FirstThread + Read.Lane, Read.Source, Read.Site};
    else if (!Read.SourceHasLeft && Group >> Read.Source & 1 &&
             (IsBroadcast || !Own))
      Own = Before[FirstThread + Read.Source];
  }
}

void AccessChecker::fence(bool WholeDevice) {
  settle();
  if (IsFollowed)
    Order.fence(WholeDevice);
  else
    Shared.Order.HasUnseenFence = true;
}

std::string AccessChecker::locate(const ShadowAccess &Access) const {
  void *Place = Launch.Module.base() + Access.Place;
  const std::string Line = Launch.Module.locate({&Place, 1});
  return Line.empty() ? "a library function" : Line;
}

std::string AccessChecker::describe(ThreadId Who) const {
  return Launch.describe(Who / CpuMaxThreads, Who % CpuMaxThreads);
}

void AccessChecker::reportConflict(const MappedRegion &Region,
                                   const ShadowCell &Cell,
                                   const ShadowAccess &Old,
                                   const ShadowAccess &New, bool Writes) {
  if (!Race.empty())
    return;
  const std::string Subject = fmt::format(
      "{} {} offset {} of {}", describe(New.Who), Writes ? "writes" : "reads",
      (&Cell - Region.Cells) * CellBytes +
          std::countr_zero(unsigned{New.Bytes} & Old.Bytes),
      Region.Name);
  const bool InBlock = Old.Who / CpuMaxThreads == New.Who / CpuMaxThreads;
  Race =
      Old.Flags & ShadowAccess::InFlight
          ? fmt::format("{}: missing wait: {} before {} has waited for its "
                        "asynchronous copy, at {}",
                        locate(New), Subject, describe(Old.Who), locate(Old))
          : fmt::format("{}: race: {}, which {} {} at {}, with no {} "
                        "between them",
                        locate(New), Subject, describe(Old.Who),
                        &Old == &Cell.Write || Old.Flags & ShadowAccess::Stored
                            ? "writes"
                            : "reads",
                        locate(Old), InBlock ? "barrier" : "fence and atomic");
}

void AccessChecker::reportUnwritten(const MappedRegion &Region,
                                    std::size_t Offset, const void *Place) {
  // A function of the C library may have written it, unseen.
  if (Launch.Level == Checks::All && Unwritten.empty() &&
      Region.Start[Offset] == Poison)
    Unwritten = fmt::format(
        "{}: uninitialized read: {} reads offset {} of {}, which nothing wrote",
        locate(access(Place, 0, 0)), describe(Order.current()), Offset,
        Region.Name);
}

void AccessChecker::reportLostLane(const void *Place) {
  const unsigned Thread = Order.current() % CpuMaxThreads;
  if (const std::optional<LostLane> &Lost = Undefined[Thread];
      Lost && Race.empty())
    Race =
        fmt::format("{}:{}: {} shuffles from lane {}, which has left the "
                    "kernel, and thread {} goes on to store at {}",
                    Lost->Site.File, Lost->Site.Line,
                    describe(Order.current() - Thread + Lost->Reader),
                    Lost->Lane, toString(unflatten(Thread, Launch.Shape.Block)),
                    locate(access(Place, 0, 0)));
}

} // namespace pragmatune
