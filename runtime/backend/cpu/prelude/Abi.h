// What a variant compiled for the host and the runtime know of each other. The
// files of this folder are embedded, and compiled with each variant as C++17 or
// later; this one alone is also part of the runtime.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_PRELUDE_ABI_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_PRELUDE_ABI_H

namespace pragmatune {

/// One bit for each lane of a warp.
using LaneMask = unsigned long long;

constexpr unsigned CpuMaxLanes = 64, CpuNoLane = ~0U;
/// The most bytes of one asynchronous copy.
constexpr unsigned CpuMaxCopy = 16;
/// The most shared memory that a block has on an NVIDIA H100.
constexpr unsigned CpuMaxShared = 227 * 1024;
/// Bytes after dynamic shared memory that a block must leave alone.
constexpr unsigned CpuSharedGuard = 256;

/// A place in the user's source. As a default argument, it is the caller's.
struct CpuSite {
  const char *File;
  unsigned Line;
  /// Tells apart barriers on one line. A volatile access has only this.
  unsigned Id = 0;

  constexpr CpuSite(const char *File = __builtin_FILE(),
                    unsigned Line = __builtin_LINE())
      : File(File), Line(Line) {}
};

/// Laid out as uint3 and dim3 are.
struct CpuIndex {
  unsigned X, Y, Z;
};

/// What an atomic or a volatile access does. An update uses the old value, and
/// an exchange only returns it.
enum class CpuAccess { Load, Store, Update, Exchange };

/// Where a checked variant announces its plain accesses. Place is the return
/// address of the call, as in CpuState.
struct CpuHooks {
  void (*Read)(const void *Address, unsigned long Size, const void *Place);
  void (*Write)(const void *Address, unsigned long Size, const void *Place);
};

/// One for each core. Every call takes Block first.
struct CpuState {
  void *Block;
  /// Waits for the block, then sets Votes to the number of true ones.
  void (*Barrier)(void *, CpuSite, bool Vote);
  /// Waits for the lanes of Mask, or with none for the lanes that reach this
  /// site together. Gives those that came; their values are then in Values.
  LaneMask (*Exchange)(void *, CpuSite, LaneMask Mask,
                       unsigned long long Value);
  /// Lets the rest of the block run, since this thread may be waiting for it.
  void (*Yield)(void *);
  /// Ends the launch. Unless the site is the user's, the call stack tells the
  /// line.
  void (*Stop)(void *, CpuSite, const char *Message, bool AtLaunch);
  /// Comes before a volatile access, and waits for the rest of the warp.
  void (*KeepStep)(void *, const void *Address, bool Write, const void *Place);
  /// Announces an atomic or a volatile access.
  void (*Access)(void *, const void *Address, unsigned long Size, CpuAccess,
                 const void *Place);
  void (*Fence)(void *, bool WholeDevice);
  /// Starts to copy Valid bytes, and zeros up to Size.
  void (*StartCopy)(void *, void *To, const void *From, unsigned Size,
                    unsigned Valid);
  /// May close a group of copies. Then waits for all but Pending of the groups.
  void (*EndCopies)(void *, bool Commits, unsigned Pending);

  unsigned Lane, Votes;
  /// The lane whose value the next exchange will use, if it is a shuffle.
  unsigned Source;
  /// The barrier that the block is about to pass is one across the grid.
  bool WholeGrid;
  /// Atomics that have changed nothing since the thread last waited.
  unsigned Polls;
  /// The thread has run a `return;` since it last waited.
  bool Returned;
  unsigned long long Values[CpuMaxLanes];
};

/// A variant's variables on one core.
struct CpuVariables {
  CpuState *State;
  CpuIndex *ThreadIndex, *BlockIndex, *BlockSize, *GridSize;
  unsigned char *DynamicShared;
};

struct CpuSymbol {
  const char *Name;
  const volatile void *Address;
  unsigned long Size;
};

/// All that a variant exports, under the name `pragmatune_module`.
struct CpuExports {
  CpuVariables (*Variables)();
  /// Runs one thread, given a pointer to each argument.
  void (*Run)(void *const *Arguments);
  /// Ends with 0.
  const unsigned long *ParameterSizes;
  /// Ends with a null name.
  const CpuSymbol *Symbols;
  unsigned long MaxStaticShared;
  CpuHooks *Hooks;
};

} // namespace pragmatune

#endif
