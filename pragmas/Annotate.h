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

} // namespace pragmatune

#endif
