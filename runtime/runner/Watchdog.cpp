#include "runtime/runner/Watchdog.h"

#include <sys/time.h>

namespace pragmatune {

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

void Watchdog::arm(double Seconds) const {
  const auto Microseconds =
      static_cast<std::int64_t>(std::min(Seconds, 1e8) * 1e6);
  const itimerval Timer{
      .it_value = {Microseconds / 1'000'000, Microseconds % 1'000'000}};
  if (Socket >= 0 && setitimer(ITIMER_REAL, &Timer, nullptr) != 0)
    fail("cannot set a timer");
}

} // namespace pragmatune
