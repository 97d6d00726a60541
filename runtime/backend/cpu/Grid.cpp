#include "runtime/backend/cpu/Grid.h"

#include <algorithm>
#include <atomic>
#include <future>

namespace pragmatune {
namespace {

/// A guard splits a mapping, and Linux allows a process only 65,530 of those.
/// A stack that overflows on one core all but surely does so on these too.
constexpr std::size_t GuardedCores = 8;

struct BlockFault {
  std::int64_t Block;
  CpuFault Fault;
};

/// Hands out runs of blocks in order, so that a block may wait for an earlier
/// one, and so that all blocks before a faulty one do run.
struct BlockQueue {
  std::int64_t Count, Chunk;
  std::atomic<std::int64_t> Next = 0;

  std::optional<BlockFault> drain(const CpuLaunch &Launch, CpuStacks &Stacks) {
    BlockRunner Runner(Launch, Stacks);
    for (std::int64_t First; (First = Next.fetch_add(Chunk)) < Count;) {
      for (auto Block = First; Block < std::min(First + Chunk, Count);
           ++Block) {
        if (std::optional<CpuFault> Fault = Runner.run(Block)) {
          Next = Count;
          return BlockFault{Block, std::move(*Fault)};
        }
      }
    }
    return std::nullopt;
  }
};

} // namespace

void GridRunner::run(const CpuLaunch &Launch) {
  const Extent &Grid = Launch.Shape.Grid;
  std::int64_t Blocks = Grid[0] * Grid[1] * Grid[2];
  std::int64_t Cores = std::min<std::int64_t>(Blocks, Stacks.size());
  BlockQueue Queue{Blocks,
                   std::clamp<std::int64_t>(Blocks / Cores / 16, 1, 64)};
  auto Work = [&](std::size_t Core) {
    if (!Stacks[Core])
      Stacks[Core].emplace(Core < GuardedCores, Launch.Sanitize);
    return Queue.drain(Launch, *Stacks[Core]);
  };

  std::vector<std::future<std::optional<BlockFault>>> Others;
  for (std::int64_t Core = 1; Core < Cores; ++Core)
    Others.push_back(std::async(std::launch::async, Work, Core));
  std::optional<BlockFault> First = Work(0);
  for (auto &Other : Others)
    if (auto Found = Other.get();
        Found && (!First || Found->Block < First->Block))
      First = std::move(Found);
  if (!First)
    return;
  const CpuFault &Fault = First->Fault;
  std::string Where = Launch.Module.locate(Fault.Calls);
  throw VariantFailure(Fault.Outcome,
                       (Where.empty() ? "" : Where + ": ") + Fault.Message);
}

} // namespace pragmatune
