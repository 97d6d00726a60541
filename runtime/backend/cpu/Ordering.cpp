#include "runtime/backend/cpu/Ordering.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace pragmatune {
namespace {

/// Names the group of Size threads that Who is in, as seen from its own block
/// or from the whole device.
std::uint64_t keyOf(ThreadId Who, unsigned Size, bool WholeDevice) {
  return (std::uint64_t{Size} * 2 + WholeDevice) << 32 | Who / Size;
}

} // namespace

BlockOrder::BlockOrder(LaunchOrder &Launch, unsigned Threads, unsigned Lanes)
    : Launch(Launch), Lanes(Lanes), LaneBits(std::countr_zero(Lanes)),
      WarpSyncs(Threads / Lanes + 1), LaneSyncs(Threads * Lanes),
      Observed(Threads) {}

void BlockOrder::startBlock(std::int64_t Number) {
  First = static_cast<ThreadId>(Number * CpuMaxThreads);
  Started = ++Launch.Now;
  BlockObserved = 0;
  std::ranges::fill(Observed, 0);
  Fenced.clear();
}

bool BlockOrder::isPublished(ThreadId Who, Stamp When) const {
  const bool IsFar = Who - First >= CpuMaxThreads;
  return std::ranges::any_of(
      std::array{1U, Lanes, CpuMaxThreads}, [&](unsigned Size) {
        const auto Found = Launch.Published.find(keyOf(Who, Size, IsFar));
        return Found != Launch.Published.end() && When < Found->second;
      });
}

void BlockOrder::passBarrier() {
  Barrier = ++Launch.Now;
  BlockObserved = std::ranges::max(Observed);
}

void BlockOrder::passGridBarrier(std::uint64_t Count) {
  // The first block to go on sets the time for all.
  if (std::exchange(Launch.GridBarriers, Count) != Count)
    Launch.GridBarrier = ++Launch.Now;
}

void BlockOrder::syncLanes(unsigned FirstThread, LaneMask Group, bool IsWhole) {
  const auto ForEachLane = [&](const auto &Action) {
    for (LaneMask Rest = Group; Rest; Rest &= Rest - 1)
      Action(std::countr_zero(Rest));
  };
  Stamp Seen = 0;
  ForEachLane([&](unsigned Lane) {
    Seen = std::max(Seen, Observed[FirstThread + Lane]);
  });
  ForEachLane([&](unsigned Lane) { Observed[FirstThread + Lane] = Seen; });
  ++Launch.Now;
  if (IsWhole) {
    WarpSyncs[FirstThread / Lanes] = Launch.Now;
    return;
  }
  std::array<Stamp, CpuMaxLanes> Known{};
  ForEachLane([&](unsigned Lane) {
    for (unsigned Other = 0; Other < Lanes; ++Other)
      Known[Other] = std::max(Known[Other],
                              LaneSyncs[(FirstThread + Lane) * Lanes + Other]);
    Known[Lane] = Launch.Now;
  });
  ForEachLane([&](unsigned Lane) {
    std::copy_n(Known.begin(), Lanes, &LaneSyncs[(FirstThread + Lane) * Lanes]);
  });
}

void BlockOrder::fence(bool WholeDevice) {
  const Stamp InWarp =
      std::max(WarpSyncs[Thread / Lanes],
               std::ranges::max(std::span(&LaneSyncs[Thread * Lanes], Lanes)));
  ++Launch.Now;
  for (const auto &[Size, Covered] :
       {std::pair(1U, Launch.Now), {Lanes, InWarp}, {CpuMaxThreads, Barrier}})
    for (const bool Scope : {false, WholeDevice}) {
      Stamp &Known = Fenced[keyOf(Current, Size, Scope)];
      Known = std::max(Known, Covered);
    }
}

void BlockOrder::signal() {
  ++Launch.Now;
  if (Fenced.empty())
    return;
  for (const auto &[Key, Covered] : std::exchange(Fenced, {})) {
    Stamp &Known = Launch.Published[Key];
    Known = std::max(Known, Covered);
  }
}

void BlockOrder::observe(Stamp When) {
  Observed[Thread] =
      Launch.HasUnseenFence ? ++Launch.Now : std::max(Observed[Thread], When);
}

} // namespace pragmatune
