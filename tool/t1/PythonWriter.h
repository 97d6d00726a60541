#ifndef PRAGMATUNE_TOOL_T1_PYTHONWRITER_H
#define PRAGMATUNE_TOOL_T1_PYTHONWRITER_H

#include "runtime/plan/Expr.h"

namespace pragmatune {

/// A parameter's name without `::`.
std::string pythonName(const std::string &Name);
std::string pythonLiteral(const Value &V);

/// Python for E, whose names are among Parameters.
std::string pythonText(const Expr &E, const std::vector<Parameter> &Parameters);
/// The same, but false where E divides by zero.
std::string pythonCondition(const Expr &E,
                            const std::vector<Parameter> &Parameters);

} // namespace pragmatune

#endif
