// The last line of a terminal, which says what a command is waiting for.

#ifndef PRAGMATUNE_RUNTIME_SUPPORT_STATUSLINE_H
#define PRAGMATUNE_RUNTIME_SUPPORT_STATUSLINE_H

#include <condition_variable>
#include <string>
#include <thread>

namespace pragmatune {

/// Returns whether standard error is a terminal that can redraw a line.
bool hasStatusLine();
/// Draws a bar that is filled between two shares of its width, and Text.
void drawStatus(double From, double To, std::string_view Text);
/// Clears the status line if it is drawn, and prints Text to standard error.
void printAboveStatus(std::string_view Text);

/// As in "12 s" or "3 min".
std::string roughDuration(double Seconds);

/// Shows a step whose length is not known, once it has lasted a second: as a
/// moving bar, or without a terminal as a line now and then.
class WaitDisplay {
public:
  explicit WaitDisplay(std::string Step);
  WaitDisplay(const WaitDisplay &) = delete;
  WaitDisplay &operator=(const WaitDisplay &) = delete;
  ~WaitDisplay();

  void describe(std::string NewStep);

private:
  void show(const std::stop_token &Stop);

  std::mutex Lock;
  std::string Step;
  std::jthread Painter;
};

} // namespace pragmatune

#endif
