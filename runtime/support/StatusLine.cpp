#include "runtime/support/StatusLine.h"

#include "runtime/support/Process.h"
#include "runtime/support/Stopwatch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utility>

namespace pragmatune {
namespace {

constexpr std::string_view ClearLine = "\r\x1b[K";

std::mutex TerminalLock;
bool IsDrawn = false;

std::size_t terminalWidth() {
  winsize Size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &Size);
  return Size.ws_col > 0 ? Size.ws_col : 80;
}

/// Unlike fmt::print, this does not throw where nobody reads the stream.
void print(const std::string &Text) {
  std::fwrite(Text.data(), 1, Text.size(), stderr);
}

} // namespace

bool hasStatusLine() {
  return isatty(STDERR_FILENO) && environmentVariable("TERM") != "dumb";
}

void drawStatus(double From, double To, std::string_view Text) {
  constexpr int Width = 24;
  std::string Bar(Width, '.');
  const auto At = [&](double Share) {
    return Bar.begin() + static_cast<int>(std::clamp(Share, 0.0, 1.0) * Width);
  };
  std::fill(At(From), At(To), '#');
  const std::scoped_lock Held(TerminalLock);
  IsDrawn = true;
  print(std::string(ClearLine) +
        fmt::format("  [{}] {}", Bar, Text).substr(0, terminalWidth() - 1));
}

void printAboveStatus(std::string_view Text) {
  const std::scoped_lock Held(TerminalLock);
  print(
      std::string(std::exchange(IsDrawn, false) ? ClearLine : "").append(Text));
}

std::string roughDuration(double Seconds) {
  if (Seconds < 100)
    return fmt::format("{:.0f} s", std::ceil(Seconds));
  return Seconds < 6000 ? fmt::format("{:.0f} min", Seconds / 60)
                        : fmt::format("{:.1f} h", Seconds / 3600);
}

WaitDisplay::WaitDisplay(std::string Step) : Step(std::move(Step)) {
  // A signal has to wake the thread that waits, so the painter takes none.
  sigset_t All, Before;
  sigfillset(&All);
  pthread_sigmask(SIG_SETMASK, &All, &Before);
  Painter = std::jthread(std::bind_front(&WaitDisplay::show, this));
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
}

WaitDisplay::~WaitDisplay() {
  Painter.request_stop();
  Painter.join();
  printAboveStatus("");
}

void WaitDisplay::describe(std::string NewStep) {
  const std::scoped_lock Held(Lock);
  Step = std::move(NewStep);
}

void WaitDisplay::show(const std::stop_token &Stop) {
  // Seldom enough not to disturb a kernel that is being timed.
  const std::chrono::seconds Period(hasStatusLine() ? 1 : 30);
  constexpr int Places = 8;
  const Stopwatch Clock;
  std::condition_variable_any Sleep;
  std::unique_lock Held(Lock);
  for (int Turn = 0; !Sleep.wait_for(Held, Stop, Period,
                                     [&] { return Stop.stop_requested(); });
       Turn = (Turn + 1) % Places) {
    const std::string Text =
        Step + ", " + roughDuration(std::floor(Clock.seconds()));
    if (hasStatusLine())
      drawStatus(1.0 * Turn / Places, (Turn + 1.0) / Places, Text);
    else
      printAboveStatus("  " + Text + "\n");
  }
}

} // namespace pragmatune
