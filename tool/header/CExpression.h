// A plan's expressions in C, for a tuned header.

#ifndef PRAGMATUNE_TOOL_HEADER_CEXPRESSION_H
#define PRAGMATUNE_TOOL_HEADER_CEXPRESSION_H

#include "runtime/plan/Expr.h"

namespace pragmatune {

/// The C name of a size or a device's property.
std::string cParameter(const std::string &Name);

/// Text with each run of other characters turned into one `_`.
std::string cIdentifier(std::string_view Text);

std::string cLiteral(const Value &V);

/// Names that are not in Values are integers, and become cParameter.
std::string cExpression(const ExprText &Text, const Config &Values);

} // namespace pragmatune

#endif
