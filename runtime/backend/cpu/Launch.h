// What the parts of the cpu device know of one launch.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_LAUNCH_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_LAUNCH_H

#include "runtime/backend/Backend.h"
#include "runtime/backend/cpu/Module.h"

namespace pragmatune {

struct CpuLaunch {
  const CpuModule &Module;
  Geometry Shape;
  unsigned Lanes = 32;
  /// Unless it is None, the module was compiled for checking.
  Checks Level = Checks::None;
  /// One for each parameter.
  std::vector<void *> Arguments;
  /// The buffers, and the storage of Arguments.
  std::vector<CpuRegion> Memory;
  /// A barrier does not wait for threads that have ended, as on a GPU. Without
  /// this, it is a fault to end otherwise than by `return` while others wait.
  bool AllowsBypassing = false;

  std::int64_t blocks() const {
    return Shape.Grid[0] * Shape.Grid[1] * Shape.Grid[2];
  }
  unsigned threadsPerBlock() const {
    return Shape.Block[0] * Shape.Block[1] * Shape.Block[2];
  }
  /// Returns a text such as "thread (1, 0, 0) of block (2, 0, 0)".
  std::string describe(std::int64_t Block, unsigned Thread) const;
};

struct CpuFault {
  Status Outcome = Status::Crashed;
  std::string Message;
  /// Where Message has no location, the call stack that tells it.
  std::vector<void *> Calls;
};

/// Returns the index of a thread or a block, which are numbered with x fastest.
inline CpuIndex unflatten(std::int64_t Number, const Extent &Size) {
  return {static_cast<unsigned>(Number % Size[0]),
          static_cast<unsigned>(Number / Size[0] % Size[1]),
          static_cast<unsigned>(Number / Size[0] / Size[1])};
}

inline std::string toString(CpuIndex Index) {
  return fmt::format("({}, {}, {})", Index.X, Index.Y, Index.Z);
}

inline std::string CpuLaunch::describe(std::int64_t Block,
                                       unsigned Thread) const {
  return fmt::format("thread {} of block {}",
                     toString(unflatten(Thread, Shape.Block)),
                     toString(unflatten(Block, Shape.Grid)));
}

} // namespace pragmatune

#endif
