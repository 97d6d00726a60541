// Device memory is the host's heap.

#include "tool/preload/cudart/Runtime.h"

#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <unistd.h>

namespace pragmatune {
namespace {

/// Programs read a little beside their buffers, and a GPU lets them.
constexpr std::size_t Margin = 4096, Alignment = 512;

struct Heap {
  std::mutex Lock;
  /// What `calloc` gave, by what the program got.
  std::map<void *, void *> Blocks;
};

Heap &heap() {
  static auto *const Only = new Heap;
  return *Only;
}

int allocate(void **Address, std::size_t Size) {
  std::size_t Room = Size + 2 * Margin + Alignment;
  void *Block = Room > Size ? std::calloc(Room, 1) : nullptr;
  if (!Block)
    return setError(OutOfMemory);
  void *Start = static_cast<std::byte *>(Block) + Margin;
  *Address = std::align(Alignment, Size, Start, Room);
  const std::scoped_lock Held(heap().Lock);
  heap().Blocks[*Address] = Block;
  return Success;
}

int release(void *Address) {
  const std::scoped_lock Held(heap().Lock);
  const auto Found = heap().Blocks.extract(Address);
  if (Found)
    std::free(Found.mapped());
  return Found || !Address ? Success : setError(InvalidValue);
}

int copy(void *To, const void *From, std::size_t Size) {
  if (Size > 0 && (!To || !From))
    return setError(InvalidValue);
  if (Size > 0)
    std::memmove(To, From, Size);
  return Success;
}

} // namespace

// The names are those of CUDA.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)

#define ALLOCATOR(Name)                                                        \
  PRAGMATUNE_EXPORT_BOTH(Name, _ptsz, void **Address, std::size_t Size) {      \
    return allocate(Address, Size);                                            \
  }
ALLOCATOR(cudaMalloc)
ALLOCATOR(cudaMallocManaged)
ALLOCATOR(cudaMallocAsync)
ALLOCATOR(cudaMallocFromPoolAsync)
ALLOCATOR(cudaMallocHost)
ALLOCATOR(cudaHostAlloc)

PRAGMATUNE_EXPORT int cudaMallocPitch(void **Address, std::size_t *Pitch,
                                      std::size_t Width, std::size_t Height) {
  *Pitch = (Width + Alignment - 1) / Alignment * Alignment;
  return allocate(Address, *Pitch * Height);
}

PRAGMATUNE_EXPORT int cudaFree(void *Address) { return release(Address); }
PRAGMATUNE_EXPORT int cudaFreeHost(void *Address) { return release(Address); }
PRAGMATUNE_EXPORT_BOTH(cudaFreeAsync, _ptsz, void *Address) {
  return release(Address);
}

PRAGMATUNE_EXPORT int cudaHostGetDevicePointer(void **Device, void *Host) {
  *Device = Host;
  return Success;
}

PRAGMATUNE_EXPORT int cudaMemGetInfo(std::size_t *Free, std::size_t *Total) {
  // Half of the memory, every time, so that runs agree.
  *Free = *Total = sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE);
  return Success;
}

PRAGMATUNE_EXPORT int cudaGetSymbolAddress(void **Address, const void *Stub) {
  *Address = variableOf(Stub, 0, variableOf(Stub).size()).data();
  return *Address ? Success : setError(InvalidSymbol);
}

PRAGMATUNE_EXPORT int cudaGetSymbolSize(std::size_t *Size, const void *Stub) {
  *Size = variableOf(Stub).size();
  return *Size > 0 ? Success : setError(InvalidSymbol);
}

#define COPIES(Async, Suffix)                                                  \
  PRAGMATUNE_EXPORT_BOTH(cudaMemcpy##Async, Suffix, void *To,                  \
                         const void *From, std::size_t Size) {                 \
    return copy(To, From, Size);                                               \
  }                                                                            \
  PRAGMATUNE_EXPORT_BOTH(cudaMemcpy2D##Async, Suffix, char *To,                \
                         std::size_t ToPitch, const char *From,                \
                         std::size_t FromPitch, std::size_t Width,             \
                         std::size_t Height) {                                 \
    for (std::size_t Row = 0; Row < Height; ++Row)                             \
      copy(To + Row * ToPitch, From + Row * FromPitch, Width);                 \
    return Success;                                                            \
  }                                                                            \
  PRAGMATUNE_EXPORT_BOTH(cudaMemset##Async, Suffix, void *To, int Byte,        \
                         std::size_t Size) {                                   \
    if (!To)                                                                   \
      return Size > 0 ? setError(InvalidValue) : Success;                      \
    std::memset(To, Byte, Size);                                               \
    return Success;                                                            \
  }                                                                            \
  PRAGMATUNE_EXPORT_BOTH(cudaMemset2D##Async, Suffix, char *To,                \
                         std::size_t Pitch, int Byte, std::size_t Width,       \
                         std::size_t Height) {                                 \
    for (std::size_t Row = 0; Row < Height; ++Row)                             \
      std::memset(To + Row * Pitch, Byte, Width);                              \
    return Success;                                                            \
  }                                                                            \
  PRAGMATUNE_EXPORT_BOTH(cudaMemcpyToSymbol##Async, Suffix, const void *Stub,  \
                         const void *From, std::size_t Size,                   \
                         std::size_t Offset) {                                 \
    const std::span To = variableOf(Stub, Offset, Size);                       \
    return To.empty() ? setError(InvalidSymbol)                                \
                      : copy(To.data() + Offset, From, Size);                  \
  }                                                                            \
  PRAGMATUNE_EXPORT_BOTH(cudaMemcpyFromSymbol##Async, Suffix, void *To,        \
                         const void *Stub, std::size_t Size,                   \
                         std::size_t Offset) {                                 \
    const std::span From = variableOf(Stub);                                   \
    return Offset + Size > From.size() ? setError(InvalidSymbol)               \
                                       : copy(To, From.data() + Offset, Size); \
  }
COPIES(, _ptds)
COPIES(Async, _ptsz)

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

} // namespace pragmatune
