#include "runtime/backend/cpu/Grid.h"

#include "runtime/backend/cpu/Block.h"

#include <map>

namespace pragmatune {
namespace {

/// A guard splits a mapping, and Linux allows a process only 65,530 of those.
/// A stack that overflows on one core all but surely does so on these too.
constexpr std::size_t GuardedCores = 8;

} // namespace

std::unique_ptr<CpuStacks> GridRunner::takeStacks() {
  const std::scoped_lock Held(Lock);
  if (Spare.empty())
    Spare.push_back(std::make_unique<CpuStacks>(StacksInUse < GuardedCores));
  std::unique_ptr<CpuStacks> Stacks = std::move(Spare.back());
  Spare.pop_back();
  ++StacksInUse;
  return Stacks;
}

void GridRunner::keepStacks(std::unique_ptr<CpuStacks> Stacks) {
  const std::scoped_lock Held(Lock);
  --StacksInUse;
  if (Spare.size() < Cores)
    Spare.push_back(std::move(Stacks));
}

void GridRunner::run(const CpuLaunch &Launch) {
  std::optional<LaunchChecker> Checker;
  if (Launch.Level != Checks::None)
    Checker.emplace(Launch);
  BlockRunner::connectHooks(Launch);
  std::map<std::int64_t, CpuFault> Faults;
  // Blocks that are followed run in turn, so more cores come only later.
  std::atomic<bool> HasAllCores = !Checker;
  BlockQueue Queue(Launch.blocks(), Launch.threadsPerBlock(), [&] {
    std::unique_ptr<CpuStacks> Stacks = takeStacks();
    BlockRunner Runner(Launch, *Stacks, Queue, Checker ? &*Checker : nullptr);
    while (const std::optional<std::int64_t> Block = Queue.take()) {
      if (std::optional<CpuFault> Fault = Runner.run(*Block)) {
        Queue.abandon();
        const std::scoped_lock Held(Lock);
        if (!Fault->Message.empty())
          Faults[*Block] = std::move(*Fault);
        break;
      }
      if (Checker && Checker->isSampling() && !HasAllCores.exchange(true))
        Queue.addCores(Cores - 1);
      if (!Queue.finishBlock())
        break;
    }
    keepStacks(std::move(Stacks));
  });
  Queue.run(HasAllCores ? Cores : 1);
  if (Faults.empty())
    return;
  const CpuFault &Fault = Faults.begin()->second;
  std::string Where = Launch.Module.locate(Fault.Calls);
  throw VariantFailure(Fault.Outcome,
                       (Where.empty() ? "" : Where + ": ") + Fault.Message);
}

} // namespace pragmatune
