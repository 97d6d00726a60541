#ifndef PRAGMATUNE_SUPPORT_INTERRUPT_H
#define PRAGMATUNE_SUPPORT_INTERRUPT_H

#include <exception>
#include <functional>
#include <stop_token>
#include <string_view>

namespace pragmatune {

class Interrupted : public std::exception {};

/// From now on, a request through Token interrupts this thread.
void interruptThreadOn(std::stop_token Token);

/// Throws Interrupted if a signal has asked runInterruptibly to stop, or this
/// thread is asked to.
void stopIfInterrupted();

/// Whether that signal was SIGTERM, after which nobody may be there to go on.
bool isTerminated();

/// Runs Work so that Ctrl-C and SIGTERM unwind it. It then prints Farewell, and
/// the program dies of that signal, as a shell expects. A second Ctrl-C ends it
/// at once; a job may get SIGTERM by several routes.
void runInterruptibly(const std::function<void()> &Work,
                      std::string_view Farewell);

} // namespace pragmatune

#endif // PRAGMATUNE_SUPPORT_INTERRUPT_H
