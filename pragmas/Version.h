#ifndef PRAGMATUNE_PRAGMAS_VERSION_H
#define PRAGMATUNE_PRAGMAS_VERSION_H

#include <string>

namespace pragmatune {

/// The release of Clang that parses the user's source.
std::string clangVersion();

} // namespace pragmatune

#endif
