#include "runtime/runner/Watchdog.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <sys/time.h>

namespace pragmatune {
namespace {

/// A limit is counted out in ticks of a timer. The ticks that fall due in a
/// suspended process arrive as one, so a suspension costs one tick at most.
constexpr int TicksPerLimit = 16;

constinit std::atomic<int> Ticks = 0;
constinit std::atomic<bool> Continued = false;

void onTick(int) {
  if (++Ticks < TicksPerLimit)
    return;
  std::signal(SIGALRM, SIG_DFL);
  std::raise(SIGALRM);
}

void handle(int Signal, void (*Handler)(int)) {
  struct sigaction Action{};
  Action.sa_handler = Handler;
  Action.sa_flags = SA_RESTART;
  if (sigaction(Signal, &Action, nullptr) != 0)
    fail("cannot set a timer");
}

} // namespace

Watchdog::Watchdog(int Socket) : Socket(Socket) {
  if (Socket < 0)
    return;
  handle(SIGALRM, onTick);
  handle(SIGCONT, [](int) { Continued = true; });
}

void Watchdog::enter(Stage Next, double Seconds) {
  if (Next != Current && Socket >= 0)
    sendMessage(Socket, Reply{.Entered = Next});
  Current = Next;
  arm(Seconds);
}

void Watchdog::rest() {
  Current = Stage::Prepare;
  arm(0);
}

void Watchdog::arm(double Seconds) {
  if (Socket < 0)
    return;
  TickSeconds = std::min(Seconds, 1e8) / TicksPerLimit;
  const auto Microseconds = std::max<std::int64_t>(
      static_cast<std::int64_t>(TickSeconds * 1e6), Seconds > 0);
  const timeval Tick{Microseconds / 1'000'000, Microseconds % 1'000'000};
  const itimerval Timer{.it_interval = Tick, .it_value = Tick};
  Ticks = 0;
  Continued = false;
  Armed = std::chrono::steady_clock::now();
  if (setitimer(ITIMER_REAL, &Timer, nullptr) != 0)
    fail("cannot set a timer");
}

std::optional<double> Watchdog::secondsAwakeIfSuspended() const {
  if (Socket < 0)
    return std::nullopt;
  const double Awake = (Ticks + 1) * TickSeconds;
  const std::chrono::duration<double> Elapsed =
      std::chrono::steady_clock::now() - Armed;
  // A frozen container gets no SIGCONT, and shows only by its lost ticks.
  if (Continued || Elapsed.count() > Awake + TickSeconds)
    return Awake;
  return std::nullopt;
}

} // namespace pragmatune
