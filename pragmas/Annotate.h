// Drafts the pragmas for a file that has none. This header needs no Clang.

#ifndef PRAGMATUNE_PRAGMAS_ANNOTATE_H
#define PRAGMATUNE_PRAGMAS_ANNOTATE_H

#include "pragmas/Analysis.h"

namespace pragmatune {

/// What stands in a draft for a value that the source does not show.
constexpr std::string_view Unknown = "TODO";

struct Draft {
  /// The file, with directives added and no other byte changed.
  std::string Bytes;
  std::size_t Kernels = 0, Tunables = 0, Unknowns = 0;
};

/// Throws Error where the file is annotated, or has no kernel.
Draft annotate(const SourceInput &Input);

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
