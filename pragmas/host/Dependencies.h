// What a value in host code may be made of. It goes by names alone, so it needs
// no parse, and may find too much. This header needs no Clang.

#ifndef PRAGMATUNE_PRAGMAS_HOST_DEPENDENCIES_H
#define PRAGMATUNE_PRAGMAS_HOST_DEPENDENCIES_H

#include <set>
#include <span>
#include <string_view>

namespace pragmatune {

/// Returns the words of Value, and of each statement in Code that declares or
/// changes a name among them, and so on. Statements end with `;`, `{` or `}`.
std::set<std::string_view> wordsBehind(std::span<const std::string_view> Value,
                                       std::span<const std::string_view> Code);

} // namespace pragmatune

#endif
