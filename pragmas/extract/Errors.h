// Tells the parse's real errors from those that come of reading CUDA and HIP
// with no toolkit. In doubt it leaves the verdict to the variant's compiler.

#ifndef PRAGMATUNE_PRAGMAS_EXTRACT_ERRORS_H
#define PRAGMATUNE_PRAGMAS_EXTRACT_ERRORS_H

#include "pragmas/extract/Slice.h"

namespace pragmatune {

/// Shows the real errors in Code, and tells whether it has any.
bool reportErrorsIn(const Slice &Code, TranslationUnit &Unit);

/// Follows an error of any unit that has the same consumer.
void addNote(TranslationUnit &Unit, clang::SourceLocation Where,
             const std::string &Message);

} // namespace pragmatune

#endif
