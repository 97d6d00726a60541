#include "runtime/support/PinnedThreads.h"

#include <algorithm>
#include <filesystem>
#include <sys/syscall.h>
#include <unistd.h>

namespace pragmatune {

PinnedThreads::PinnedThreads() {
  if (sched_getaffinity(0, sizeof Usable, &Usable) != 0)
    return;
  std::error_code Ignored;
  for (const auto &Task :
       std::filesystem::directory_iterator("/proc/self/task", Ignored)) {
    const pid_t Thread = std::stoi(Task.path().filename());
    cpu_set_t Own{};
    if (Thread != syscall(SYS_gettid) &&
        sched_getaffinity(Thread, sizeof Own, &Own) == 0 &&
        CPU_EQUAL(&Own, &Usable))
      Threads.push_back(Thread);
  }
  if (std::ssize(Threads) < CPU_COUNT(&Usable))
    Threads.clear();
  // The threads of a pool start one after another, so they get a core each.
  std::ranges::sort(Threads);
  int Core = -1;
  for (const pid_t Thread : Threads) {
    do
      Core = (Core + 1) % CPU_SETSIZE;
    while (!CPU_ISSET(Core, &Usable));
    cpu_set_t One{};
    CPU_SET(Core, &One);
    sched_setaffinity(Thread, sizeof One, &One);
  }
}

PinnedThreads::~PinnedThreads() {
  for (const pid_t Thread : Threads)
    sched_setaffinity(Thread, sizeof Usable, &Usable);
}

} // namespace pragmatune
