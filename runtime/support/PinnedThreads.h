#ifndef PRAGMATUNE_RUNTIME_SUPPORT_PINNEDTHREADS_H
#define PRAGMATUNE_RUNTIME_SUPPORT_PINNEDTHREADS_H

#include <sched.h>
#include <vector>

namespace pragmatune {

/// While it lives, the other threads of this process each keep to one of the
/// caller's cores, in turn. It leaves alone those that have cores of their own,
/// and does nothing where there are fewer threads than cores.
class PinnedThreads {
public:
  PinnedThreads();
  PinnedThreads(const PinnedThreads &) = delete;
  PinnedThreads &operator=(const PinnedThreads &) = delete;
  ~PinnedThreads();

private:
  cpu_set_t Usable{};
  std::vector<pid_t> Threads;
};

} // namespace pragmatune

#endif
