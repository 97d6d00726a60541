// What a tuned header has for the sizes that are a kernel's template arguments.
// It comes before the user's types, so its macros take those as arguments, and
// test them where they are used.

#ifndef PRAGMATUNE_TOOL_HEADER_TEMPLATESIZES_H
#define PRAGMATUNE_TOOL_HEADER_TEMPLATESIZES_H

#include "tool/header/Table.h"

namespace pragmatune {

/// Returns those sizes of P, in order.
std::vector<std::string> templateSizes(const Plan &P);
/// Returns whether the size Name has types for values.
bool takesTypes(const Plan &P, const std::string &Name);

/// Returns the name of the macro parameter for a size.
std::string macroParameter(const std::string &Size);
/// Returns a constant expression for those parameters having Size's values.
std::string matchesSize(const Plan &P, const Problem &Size);

/// Returns what follows the name in the definition of `TUNED_kernel_NAME`.
/// Values are those of the build, for which Architecture may have entries.
std::string valueMacro(const HeaderTable &Table, const Tunable &T,
                       const Config &Values, const std::string &Architecture);

/// Returns a macro for each size that takes types, which gives a type's name.
std::string typeNameMacros(const Plan &P, const std::string &Kernel);

} // namespace pragmatune

#endif
