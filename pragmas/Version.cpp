#include "pragmas/Version.h"

#include <clang/Basic/Version.h>

namespace pragmatune {

std::string clangVersion() { return CLANG_VERSION_STRING; }

} // namespace pragmatune
