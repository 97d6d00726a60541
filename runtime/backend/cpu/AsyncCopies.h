// One thread's asynchronous copies. Their data arrives only when the thread
// waits for it, which is the latest that a GPU may deliver it.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_ASYNCCOPIES_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_ASYNCCOPIES_H

#include "runtime/backend/cpu/AccessChecker.h"

#include <cstring>

namespace pragmatune {

class AsyncCopies {
public:
  /// Takes Valid bytes from From, and zeros for the rest. Returns that data.
  std::span<const std::byte> start(void *To, const void *From, unsigned Size,
                                   unsigned Valid) {
    Copy &New = Copies.emplace_back(Copy{To, Size, Groups});
    if (Valid > 0)
      std::memcpy(New.Data.data(), From, Valid);
    return {New.Data.data(), Size};
  }

  void commit() { ++Groups; }

  /// Delivers all but the latest Pending groups. Checker may be null.
  void wait(unsigned Pending, AccessChecker *Checker) {
    auto Next = Copies.begin();
    for (; Next != Copies.end() && Next->Group + Pending < Groups; ++Next) {
      if (Checker)
        Checker->finishCopy(Next->To, Next->Size);
      std::memcpy(Next->To, Next->Data.data(), Next->Size);
    }
    Copies.erase(Copies.begin(), Next);
  }

  bool empty() const { return Copies.empty(); }

private:
  struct Copy {
    void *To;
    unsigned Size;
    std::uint64_t Group;
    std::array<std::byte, CpuMaxCopy> Data{};
  };

  std::vector<Copy> Copies;
  std::uint64_t Groups = 0;
};

} // namespace pragmatune

#endif
