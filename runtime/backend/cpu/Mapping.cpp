#include "runtime/backend/cpu/Mapping.h"

#include "runtime/support/Error.h"

#include <cerrno>
#include <cstring>
#include <sys/mman.h>

namespace pragmatune {

Mapping::Mapping(std::size_t Size) : Size(Size) {
  void *Address = mmap(nullptr, Size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Address == MAP_FAILED)
    fail("the cpu device cannot get {} bytes of memory: {}", Size,
         std::strerror(errno));
  Start = static_cast<std::byte *>(Address);
}

Mapping::~Mapping() { munmap(Start, Size); }

void Mapping::forbid(std::size_t Offset, std::size_t Bytes) {
  if (mprotect(Start + Offset, Bytes, PROT_NONE) != 0)
    fail("the cpu device cannot guard its memory: {}", std::strerror(errno));
}

} // namespace pragmatune
