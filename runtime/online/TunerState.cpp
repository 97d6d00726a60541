#include "runtime/online/TunerState.h"

#include "runtime/plan/Variant.h"
#include "runtime/support/Process.h"
#include "runtime/support/Stopwatch.h"

#include <cstdio>
#include <set>
#include <utility>

namespace pragmatune {

double onlineClock() {
  static const Stopwatch Clock;
  return Clock.seconds();
}

void warnOnce(std::string_view What, const std::string &Cause) {
  static std::mutex Lock;
  static auto *Told = new std::set<std::string>;
  const std::scoped_lock Held(Lock);
  if (Told->insert(Cause).second)
    std::fputs(
        fmt::format("pragmatune: warning: {}: {}\n", What, Cause).c_str(),
        stderr);
}

TunerState::TunerState(const OnlinePlan &Source,
                       std::shared_ptr<const Plan> OfLaunch,
                       const OnlineOptions &Options,
                       std::unique_ptr<Attachment> Given)
    : Source(Source), Kernel(std::move(OfLaunch)), Options(Options),
      Device(std::move(Given)), Binder(*Kernel, Device->Info),
      Defaults(defaultConfig(*Kernel)),
      Winners(Source, *Kernel, Device->Info, Options.Store) {
  const std::string Switch = environmentVariable("PRAGMATUNE_ONLINE");
  Tunes = Options.Share > 0 &&
          (Switch.empty() || Switch == "on" || Switch == "1") &&
          !Kernel->Parameters.empty();
  try {
    Winners.load();
  } catch (const Error &Failure) {
    giveUp(Failure.what());
  }
  if (!Device->WhyNoCompiler.empty())
    giveUp(Device->WhyNoCompiler);
  else if (Device->Info.Id.empty())
    giveUp("a worker cannot open a sub-device");
  else if (!Source.Kernels.Objective.empty())
    giveUp("an application measures only time, and the kernel has another "
           "objective");
}

void TunerState::giveUp(const std::string &Cause) {
  if (std::exchange(Tunes, false))
    warnOnce(fmt::format("'{}' runs without tuning", Kernel->Name), Cause);
}

} // namespace pragmatune
