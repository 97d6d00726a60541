// What a value in host code may be made of. It goes by names alone, so it needs
// no parse, and may find too much. This header needs no Clang.

#ifndef PRAGMATUNE_PRAGMAS_HOST_DEPENDENCIES_H
#define PRAGMATUNE_PRAGMAS_HOST_DEPENDENCIES_H

#include "runtime/plan/Value.h"

#include <set>
#include <span>
#include <string_view>
#include <vector>

namespace pragmatune {

/// Returns the words of Value, and of each statement in Code that declares or
/// changes a name among them, and so on. Statements end with `;`, `{` or `}`.
std::set<std::string_view> wordsBehind(std::span<const std::string_view> Value,
                                       std::span<const std::string_view> Code);

/// Adds the words of a file to Code, for wordsBehind. Each directive ends in
/// `;`, and a macro's definition reads as an assignment.
void appendStatements(std::vector<std::string_view> &Code,
                      std::string_view Bytes);

/// Returns the value of an integer literal, whatever its suffix.
std::optional<Value> literalOf(std::string_view Word);

/// Returns whether Words has Number as a literal. 0 and 1 stand in too many
/// expressions to count.
bool hasLiteral(const std::set<std::string_view> &Words, const Value &Number);

} // namespace pragmatune

#endif
