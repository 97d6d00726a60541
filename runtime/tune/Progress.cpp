#include "runtime/tune/Progress.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace pragmatune {
namespace {

constexpr const char *ClearLine = "\r\x1b[K";

bool canRedraw() {
  const char *Kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) && !(Kind && std::string_view(Kind) == "dumb");
}

std::size_t terminalWidth() {
  winsize Size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &Size);
  return Size.ws_col > 0 ? Size.ws_col : 80;
}

std::string duration(double Seconds) {
  if (Seconds < 100)
    return fmt::format("{:.0f} s", std::ceil(Seconds));
  return Seconds < 6000 ? fmt::format("{:.0f} min", Seconds / 60)
                        : fmt::format("{:.1f} h", Seconds / 3600);
}

} // namespace

Progress::Progress(std::size_t Known, std::optional<std::size_t> Total,
                   std::optional<double> Seconds, std::string Label)
    : Known(Known), Done(Known), Total(Total), Seconds(Seconds),
      Label(std::move(Label)), OnTerminal(this->Label.empty() && canRedraw()) {}

Progress::~Progress() {
  if (OnTerminal)
    std::fputs(ClearLine, stderr);
}

void Progress::count(bool Succeeded) {
  ++Done;
  Failures += !Succeeded;
}

void Progress::improve(std::string Brief, const std::string &Detail) {
  Best = std::move(Brief);
  if (OnTerminal)
    return;
  fmt::print(stderr, "  [{}] best {}: {}\n", tally(), Best, Detail);
  SinceShown.lap();
}

std::string Progress::tally() const {
  return Label + (Label.empty() ? "" : ": ") +
         (Total ? fmt::format("{}/{}", Done, *Total) : std::to_string(Done));
}

std::optional<double> Progress::secondsLeft() const {
  std::optional<double> Left;
  if (Seconds)
    Left = std::max(*Seconds - Elapsed.seconds(), 0.0);
  if (Total && Done > Known)
    Left = std::min(Left.value_or(HUGE_VAL),
                    Elapsed.seconds() / static_cast<double>(Done - Known) *
                        static_cast<double>(*Total - std::min(*Total, Done)));
  return Left;
}

std::string Progress::status() const {
  const std::optional<double> Left = secondsLeft();
  return tally() + (Best.empty() ? "" : ", best " + Best) +
         (Failures ? fmt::format(", {} failed", Failures) : "") +
         (Left ? ", " + duration(*Left) + " left" : "");
}

void Progress::tick() {
  constexpr double RedrawSeconds = 0.1, LineSeconds = 10;
  if (SinceShown.seconds() < (OnTerminal ? RedrawSeconds : LineSeconds))
    return;
  SinceShown.lap();
  if (!OnTerminal) {
    fmt::print(stderr, "  {}\n", status());
    return;
  }
  constexpr double Width = 24;
  const double Share = std::max(
      Total ? static_cast<double>(Done) / static_cast<double>(*Total) : 0,
      Seconds ? Elapsed.seconds() / *Seconds : 0);
  const std::string Bar(static_cast<std::size_t>(std::min(Share, 1.0) * Width),
                        '#');
  fmt::print(
      stderr, "{}{}", ClearLine,
      fmt::format("  [{:.<{}}] {}", Bar, static_cast<int>(Width), status())
          .substr(0, terminalWidth() - 1));
}

} // namespace pragmatune
