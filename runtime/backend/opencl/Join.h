// A driver parses its own headers for every program, which takes longer than a
// kernel does. So several variants can go into one program.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_OPENCL_JOIN_H
#define PRAGMATUNE_RUNTIME_BACKEND_OPENCL_JOIN_H

#include <optional>
#include <string>
#include <string_view>

namespace pragmatune {

/// OpenCL C that means what Text does and can stand beside others of its kind:
/// Suffix ends each name that it declares, and its macros end with it. Gives
/// nothing for a text whose meaning that could change. A name that only a macro
/// declares is missed, and the compiler then refuses the second definition.
std::optional<std::string> isolated(std::string_view Text,
                                    std::string_view Suffix);

} // namespace pragmatune

#endif
