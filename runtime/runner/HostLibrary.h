#ifndef PRAGMATUNE_RUNTIME_RUNNER_HOSTLIBRARY_H
#define PRAGMATUNE_RUNTIME_RUNNER_HOSTLIBRARY_H

#include "runtime/support/SharedLibrary.h"

#include <pragmatune/Plan.h>

namespace pragmatune {

/// Builds and loads the user's host code, which has no placeholders. With no
/// text it is part of this program. Purpose, as in "reference", is for the
/// Error where it does not build.
SharedLibrary loadHostCode(const Source &Code, std::string_view Purpose);

} // namespace pragmatune

#endif
