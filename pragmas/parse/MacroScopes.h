// Gives each file of a parse the macros that it should see. The user's files
// get those of their own compiler. System headers and ours get Clang's, and
// none of the tunables that we define, whose short names would break them.

#ifndef PRAGMATUNE_PRAGMAS_PARSE_MACROSCOPES_H
#define PRAGMATUNE_PRAGMAS_PARSE_MACROSCOPES_H

#include "pragmas/parse/TranslationUnit.h"

namespace pragmatune {

/// Adds the build's macros, its `-D` flags and its forced includes after the
/// prelude. ReadByLibraries gets the names of the user's macros that a header
/// in a system folder of the flags tests or expands.
void installMacroScopes(TranslationUnit &Unit,
                        std::set<std::string> &ReadByLibraries);

} // namespace pragmatune

#endif
