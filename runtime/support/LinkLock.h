// A lock for file systems that have none, as NFS and Lustre may be mounted. It
// is a symbolic link, whose creation is atomic there, and whose text names the
// holder. So the lock of a run that was killed on this machine can be broken.

#ifndef PRAGMATUNE_RUNTIME_SUPPORT_LINKLOCK_H
#define PRAGMATUNE_RUNTIME_SUPPORT_LINKLOCK_H

#include <chrono>
#include <filesystem>

namespace pragmatune {

/// Returns false if POSIX locks are known not to work on files in Folder.
bool hasFileLocks(const std::filesystem::path &Folder);

class LinkLock {
public:
  /// Waits for the lock, unless this thread holds it already. Throws Error once
  /// Patience has run out.
  LinkLock(std::filesystem::path Path, std::chrono::milliseconds Patience);
  LinkLock(const LinkLock &) = delete;
  LinkLock &operator=(const LinkLock &) = delete;
  ~LinkLock();

private:
  std::filesystem::path Path;
  bool IsOutermost = true;
};

} // namespace pragmatune

#endif
