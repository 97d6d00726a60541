// Preloaded, this makes the folders named "network" behave like a cluster's
// home folder: their files can be neither locked nor mapped as shared memory.

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static int isRemote(int File) {
  char Link[32], Path[4096] = "";
  snprintf(Link, sizeof Link, "/proc/self/fd/%d", File);
  return readlink(Link, Path, sizeof Path - 1) > 0 && strstr(Path, "/network/");
}

int fcntl(int File, int Command, ...) {
  va_list Rest;
  va_start(Rest, Command);
  void *Argument = va_arg(Rest, void *);
  va_end(Rest);
  if ((Command == F_GETLK || Command == F_SETLK || Command == F_SETLKW) &&
      isRemote(File))
    return errno = ENOLCK, -1;
  return syscall(SYS_fcntl, File, Command, Argument);
}
int fcntl64(int, int, ...) __attribute__((alias("fcntl")));

void *mmap(void *At, size_t Size, int Access, int Flags, int File, off_t From) {
  if ((Flags & MAP_SHARED) && isRemote(File))
    return errno = ENODEV, MAP_FAILED;
  return (void *)syscall(SYS_mmap, At, Size, Access, Flags, File, From);
}
void *mmap64(void *, size_t, int, int, int, off64_t) __attribute__((alias("mmap")));
