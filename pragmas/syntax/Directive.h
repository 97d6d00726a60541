#ifndef PRAGMATUNE_PRAGMAS_SYNTAX_DIRECTIVE_H
#define PRAGMATUNE_PRAGMAS_SYNTAX_DIRECTIVE_H

#include "pragmas/syntax/Token.h"

namespace pragmatune {

/// One `#pragma tune` or `_Pragma("tune ...")`.
struct Directive {
  /// In a file, also where a macro makes the directive.
  clang::SourceLocation Begin;
  /// Of the line end that closes it. Invalid for `_Pragma`.
  clang::SourceLocation End;
  /// What follows `tune`, with no macro expanded.
  Tokens Body;
};

/// Has PP add each directive that it meets to Found, which must outlive it.
void collectDirectives(clang::Preprocessor &PP, std::vector<Directive> &Found);

} // namespace pragmatune

#endif
