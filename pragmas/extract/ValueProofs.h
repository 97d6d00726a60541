// Has a variant prove, as it is compiled, that it has the values that it was
// given. Its compiler may take another `#if` branch than the parse did, and a
// tunable would then be measured without ever changing. So each definition with
// our value sets a marker, any other clears it, and an `#error` needs it.

#ifndef PRAGMATUNE_PRAGMAS_EXTRACT_VALUEPROOFS_H
#define PRAGMATUNE_PRAGMAS_EXTRACT_VALUEPROOFS_H

#include "pragmas/extract/Slice.h"

namespace pragmatune {

/// Returns the lines that follow some of Code's pieces, by piece. There are
/// none for a tunable with one definition outside any `#if`.
std::map<int, std::string> valueProofs(const Slice &Code,
                                       const std::set<int> &Tunables,
                                       const clang::NamedDecl &Root);

} // namespace pragmatune

#endif
