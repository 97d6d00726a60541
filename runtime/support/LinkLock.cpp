#include "runtime/support/LinkLock.h"

#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/ProcessIdentity.h"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

namespace fs = std::filesystem;

namespace pragmatune {
namespace {

std::string holderOf(const fs::path &Lock) {
  std::error_code Released;
  return read_symlink(Lock, Released);
}

/// Removes a lock whose holder has ended. That is done under a second lock,
/// since of two runs that found it so, the later would remove a new one.
void breakAbandoned(const fs::path &Lock, const std::string &Self) {
  const fs::path Breaker = Lock.native() + ".break";
  if (symlink(Self.c_str(), Breaker.c_str()) == 0) {
    if (hasEnded(holderOf(Lock)))
      unlink(Lock.c_str());
    unlink(Breaker.c_str());
  } else if (hasEnded(holderOf(Breaker))) {
    unlink(Breaker.c_str());
  }
}

} // namespace

bool hasFileLocks(const fs::path &Folder) {
  // Closing a file drops all of this process's locks on it, so the trial is
  // made on a new one.
  std::string Name = Folder / ".pragmatune-XXXXXX";
  const Descriptor File(mkostemp(Name.data(), O_CLOEXEC));
  if (File.get() < 0)
    return true;
  struct flock Whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  const bool Works = fcntl(File.get(), F_SETLK, &Whole) == 0;
  unlink(Name.c_str());
  return Works;
}

LinkLock::LinkLock(fs::path Lock, std::chrono::milliseconds Patience)
    : Path(std::move(Lock)) {
  constexpr std::chrono::milliseconds Pause(5);
  const std::string Self =
      fmt::format("{} {}", processIdentity(), syscall(SYS_gettid));
  for (; symlink(Self.c_str(), Path.c_str()) != 0; Patience -= Pause) {
    if (errno != EEXIST)
      fail("cannot create '{}': {}", Path.string(), std::strerror(errno));
    const std::string Holder = holderOf(Path);
    if (Holder == Self) {
      IsOutermost = false;
      return;
    }
    if (Patience.count() <= 0)
      fail("'{}' is held by a run on '{}'; delete it if that run has ended",
           Path.string(), Holder.substr(0, Holder.find(':')));
    if (hasEnded(Holder))
      breakAbandoned(Path, Self);
    std::this_thread::sleep_for(Pause);
  }
}

LinkLock::~LinkLock() {
  if (IsOutermost)
    unlink(Path.c_str());
}

} // namespace pragmatune
