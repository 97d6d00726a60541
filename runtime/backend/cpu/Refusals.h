// What the cpu device cannot run, by the names that a kernel would use for it.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_REFUSALS_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_REFUSALS_H

#include "runtime/backend/cpu/Tokens.h"

#include <span>

namespace pragmatune {

/// Throws VariantFailure, which says that Feature is used at Token as Name.
[[noreturn]] void refuseOnCpu(const CpuToken &Token, std::string_view Feature,
                              std::string_view Name);

/// Refuses the first of Tokens that needs a GPU. LibraryNames is as in Source:
/// the plan knows from the AST which names are a library's, and the tokens show
/// which of those this variant uses.
void refuseGpuOnly(std::span<const CpuToken> Tokens,
                   const std::vector<std::string> &LibraryNames);

} // namespace pragmatune

#endif
