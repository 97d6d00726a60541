#include "runtime/tune/Progress.h"

#include "runtime/support/StatusLine.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace pragmatune {

Progress::Progress(std::size_t Known, std::optional<std::size_t> Total,
                   std::optional<double> Seconds, std::string Label)
    : Known(Known), Done(Known), Total(Total), Seconds(Seconds),
      Label(std::move(Label)),
      OnTerminal(this->Label.empty() && hasStatusLine()) {}

Progress::~Progress() { printAboveStatus(""); }

void Progress::count(bool Succeeded) {
  ++Done;
  Failures += !Succeeded;
}

void Progress::improve(std::string Brief, const std::string &Detail) {
  Best = std::move(Brief);
  if (OnTerminal)
    return;
  printAboveStatus(fmt::format("  [{}] best {}: {}\n", tally(), Best, Detail));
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
         (Left ? ", " + roughDuration(*Left) + " left" : "");
}

void Progress::tick() {
  constexpr double RedrawSeconds = 0.1, LineSeconds = 10;
  if (SinceShown.seconds() < (OnTerminal ? RedrawSeconds : LineSeconds))
    return;
  SinceShown.lap();
  if (!OnTerminal) {
    printAboveStatus(fmt::format("  {}\n", status()));
    return;
  }
  const double Share = std::max(
      Total ? static_cast<double>(Done) / static_cast<double>(*Total) : 0,
      Seconds ? Elapsed.seconds() / *Seconds : 0);
  drawStatus(0, Share, status());
}

} // namespace pragmatune
