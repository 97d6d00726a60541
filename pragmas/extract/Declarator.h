// Tells what a declaration declares from its tokens alone, which is all there
// is of a branch that the parse did not take, or of what Clang could not read.

#ifndef PRAGMATUNE_PRAGMAS_EXTRACT_DECLARATOR_H
#define PRAGMATUNE_PRAGMAS_EXTRACT_DECLARATOR_H

#include "pragmas/extract/Stream.h"

namespace pragmatune {

struct Declarator {
  std::vector<StringRef> Names;
  /// The `X` of `void X::f()`.
  StringRef Qualifier;
  /// Its qualified name starts with `std`.
  bool ExtendsStd = false;
  /// The words before the first name, outside all brackets.
  std::vector<StringRef> Specifiers;
  /// The names in a function's parameter list.
  std::vector<StringRef> Parameters;
  bool IsFunction = false, IsOperator = false, HasBody = false;
  bool IsDeductionGuide = false;
  /// It has a class key or `enum`, and is no function and no initialised
  /// variable.
  bool IsClass = false, IsEnum = false;
};

/// Words may end anywhere after the declarator.
Declarator readDeclarator(ArrayRef<const RawToken *> Words,
                          llvm::function_ref<bool(StringRef)> IsMacro);

/// 1 for an opening bracket of any of three kinds, and -1 for a closing one.
int nesting(StringRef Text);

} // namespace pragmatune

#endif
