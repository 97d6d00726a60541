// Writes a slice out: as source for a compiler, and as a digest.

#ifndef PRAGMATUNE_PRAGMAS_EXTRACT_PRINT_H
#define PRAGMATUNE_PRAGMAS_EXTRACT_PRINT_H

#include "pragmas/extract/Slice.h"

namespace pragmatune {

/// Each token keeps its file, line and column. The tunables in Open become
/// placeholders, and others get their default. Host code is put in an unnamed
/// namespace, and has the build's `-D` macros at its top. Root is the function
/// for which the slice was made.
SourceText printSlice(const Slice &Code, const std::set<int> &Open,
                      const clang::NamedDecl &Root);

/// The same for a slice whatever its layout, its files and its tunables'
/// values.
std::string digestSlice(const Slice &Code);

} // namespace pragmatune

#endif
