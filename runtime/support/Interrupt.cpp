#include "runtime/support/Interrupt.h"

#include <atomic>
#include <csignal>
#include <fmt/core.h>

namespace pragmatune {
namespace {

std::atomic<int> Caught = 0;
thread_local std::stop_token ThreadStop;

class Handler {
public:
  explicit Handler(int Signal) : Signal(Signal) {
    struct sigaction Note{};
    Note.sa_handler = [](int Number) { Caught = Number; };
    Note.sa_flags =
        static_cast<int>((Signal == SIGINT ? SA_RESETHAND : 0) | SA_RESTART);
    sigaction(Signal, &Note, &Before);
  }
  Handler(const Handler &) = delete;
  Handler &operator=(const Handler &) = delete;
  ~Handler() { sigaction(Signal, &Before, nullptr); }

private:
  int Signal;
  struct sigaction Before{};
};

} // namespace

void interruptThreadOn(std::stop_token Token) { ThreadStop = std::move(Token); }

bool isTerminated() { return Caught == SIGTERM; }

void stopIfInterrupted() {
  if (Caught || ThreadStop.stop_requested())
    throw Interrupted();
}

void runInterruptibly(const std::function<void()> &Work,
                      std::string_view Farewell) {
  try {
    const Handler Keyboard(SIGINT), Termination(SIGTERM);
    Work();
    stopIfInterrupted();
  } catch (const Interrupted &) {
    fmt::print(stderr, "{}\n", Farewell);
    std::signal(Caught, SIG_DFL);
    std::raise(Caught);
  }
}

} // namespace pragmatune
