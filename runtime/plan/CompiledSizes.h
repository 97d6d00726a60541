// Problem sizes that a kernel gets at compile time: template arguments, macros
// and constants. Each problem of such a plan has code of its own.

#ifndef PRAGMATUNE_RUNTIME_PLAN_COMPILEDSIZES_H
#define PRAGMATUNE_RUNTIME_PLAN_COMPILEDSIZES_H

#include "runtime/plan/Value.h"

#include <functional>

namespace pragmatune {

bool isCompiledSize(const Plan &P, std::string_view Name);

/// Returns whether Name is a compiled size that only template arguments have.
bool isTemplateArgument(const Plan &P, const std::string &Name);

/// Returns those of Size's values that are compiled in.
Problem compiledPart(const Plan &P, Problem Size);

/// Calls Visit for each text of P that may have placeholders.
void forEachSourceText(Plan &P, const std::function<void(SourceText &)> &Visit);

/// Puts Size's values into P's code.
void compileIn(Plan &P, const Problem &Size);

} // namespace pragmatune

#endif
