// Drafts the pragmas for sources that have none. This header needs no Clang.

#ifndef PRAGMATUNE_PRAGMAS_ANNOTATE_H
#define PRAGMATUNE_PRAGMAS_ANNOTATE_H

#include "pragmas/Analysis.h"
#include "runtime/plan/RecordedLaunch.h"

namespace pragmatune {

/// What stands in a draft for a value that the source does not show.
constexpr std::string_view Unknown = "TODO";

struct DraftOptions {
  /// Only these kernels are searched for tunables, if any are named.
  std::vector<std::string> Kernels;
  /// With these, only kernels that ran are described, as they ran.
  std::optional<std::vector<RecordedLaunch>> Launches;
  /// The C and C++ files that may launch an OpenCL kernel.
  std::vector<std::string> Hosts;
  /// What checks have left of a tunable's values. With under two it is dropped.
  std::map<std::string, std::vector<std::int64_t>> Values;
  /// Kernels whose outputs are not written whole.
  std::set<std::string> PartlyWriting;
  /// Kernels whose outputs tell nothing unless they are compared exactly.
  std::set<std::string> Exact;
  /// Tunables that their partners follow; see Draft::Partners.
  std::set<std::string> Tied;
};

/// Keeps one tunable equal to another, or keeps their product.
struct TunableTie {
  std::string Leader;
  /// It is 0 where the two are equal.
  std::int64_t Product = 0;

  std::int64_t follow(std::int64_t Number) const {
    return Product ? Product / Number : Number;
  }
};

struct DraftedTunable {
  std::string Name;
  std::int64_t Default = 0;
  std::vector<std::int64_t> Values;
  std::string Directive;
  std::optional<TunableTie> Follows;
};

struct DraftedKernel {
  /// As in its `kernel` clause, and as it was recorded.
  std::string Name, RecordedName;
  /// Those that reach it, dropped ones too.
  std::set<std::string> Tunables;
  std::vector<std::string> Directives;
  /// The folder of the launch that is described.
  std::filesystem::path Launch;
  /// Why it has no description.
  std::string Obstacle;
};

struct Draft {
  /// The new bytes of each file that changes, by real path. Directives are
  /// added and literals are marked, so the program means what it did.
  std::map<std::string, std::string> Files;
  std::vector<DraftedTunable> Tunables;
  std::vector<DraftedKernel> Kernels;
  /// For a side of a block, the constants that may have to change with it: the
  /// other side of a square, a tile of its size, or a fixed number of blocks.
  std::map<std::string, std::set<std::string>> Partners;
  std::size_t Unknowns = 0;
};

/// Throws Error where a file is annotated, or none has a kernel.
Draft annotate(const std::vector<SourceInput> &Inputs,
               const DraftOptions &Options);

/// What a draft from elsewhere has to know of a kernel.
struct KernelOutline {
  struct Formal {
    std::string Name;
    /// The type that it points to, as written, if that is not built in.
    std::string Pointee;
  };
  std::vector<Formal> Formals;
  /// The file's `__constant__` variables.
  std::set<std::string> Symbols;
  /// The macros that it defines whatever the flags say.
  std::set<std::string> Macros;
  bool Annotated = false;
};

/// Nothing where the file has no such kernel. Errors in it are passed over.
std::optional<KernelOutline> outlineKernel(const SourceInput &Input,
                                           const std::string &Name);

} // namespace pragmatune

#endif
