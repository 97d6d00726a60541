// Variables and default arguments that are constants in all but name.

#ifndef PRAGMATUNE_PRAGMAS_BIND_VARIABLES_H
#define PRAGMATUNE_PRAGMAS_BIND_VARIABLES_H

#include "pragmas/bind/Snapshot.h"

namespace pragmatune {

/// Returns whether D is a number that is not `const` and starts with a constant
/// value, or a parameter that has such a default.
bool startsConstant(const clang::NamedDecl &D);

/// Returns where Variable may get another value, or an invalid location.
clang::SourceLocation findChange(const Snapshot &Parse,
                                 const clang::VarDecl &Variable);

/// Returns the arguments that calls give in place of Parameter's default.
std::vector<clang::SourceLocation>
findExplicitArguments(const Snapshot &Parse,
                      const clang::ParmVarDecl &Parameter);

} // namespace pragmatune

#endif
