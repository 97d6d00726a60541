// From Clang's locations and diagnostics to those of a Review.

#ifndef PRAGMATUNE_PRAGMAS_LINT_FILERANGES_H
#define PRAGMATUNE_PRAGMAS_LINT_FILERANGES_H

#include "pragmas/Review.h"
#include "pragmas/syntax/Token.h"

#include <clang/Basic/Diagnostic.h>

namespace pragmatune {

/// From the first token to the end of the last.
FileRange fileRangeOf(TokenSpan Run, const clang::SourceManager &Sources);

/// A consumer that adds each error and warning to Into, with its notes.
std::unique_ptr<clang::DiagnosticConsumer>
makeCollector(std::vector<Finding> &Into);

} // namespace pragmatune

#endif
