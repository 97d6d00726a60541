// The parameters and conditions of a T1 file.

#ifndef PRAGMATUNE_TOOL_T1_T1SPACE_H
#define PRAGMATUNE_TOOL_T1_T1SPACE_H

#include "runtime/plan/ValueJson.h"
#include "runtime/space/Space.h"
#include "tool/t1/PythonMeaning.h"

namespace pragmatune {

struct T1Space {
  /// The defaults are a valid configuration.
  std::vector<Parameter> Parameters;
  std::vector<Expr> Conditions;
  /// Has the parameters.
  PythonScope Scope;
  SpaceSize Valid;
  long double Cartesian = 0;
};

/// Throws Error with the place of a mistake. Adds to Warnings.
T1Space readT1Space(const Json &Document, std::vector<std::string> &Warnings);

/// A member that holds a Python expression or a number, as text. Throws Error
/// for anything else.
std::string expressionText(const Json &Member, const std::string &Place);

/// Code as a pragma writes it. Throws Error for a string that is no type name.
std::string pragmaText(const Expr &Code);

} // namespace pragmatune

#endif
