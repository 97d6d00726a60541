// What the AST says of the pieces of a stream: where declarations start and
// end, which names are local, and what each name refers to. It is silent on
// branches that the parse did not enter, and on what Clang could not read for
// want of a header.

#ifndef PRAGMATUNE_PRAGMAS_EXTRACT_PARSEDCODE_H
#define PRAGMATUNE_PRAGMAS_EXTRACT_PARSEDCODE_H

#include "pragmas/extract/Stream.h"

namespace pragmatune {

/// The declarations that share some pieces, at namespace scope or in a class.
struct ParsedDeclaration {
  /// The last piece includes the semicolon. Attributes and empty macros may
  /// stand before the first.
  int First = Nowhere, Last = Nowhere;
  /// The `{` of a class whose members have entries of their own.
  int ClassBrace = Nowhere;
  std::vector<const clang::Decl *> Decls;
};

struct ParsedCode {
  explicit ParsedCode(const Stream &Code);

  /// Returns the declaration whose first piece is At, or null.
  const ParsedDeclaration *startingAt(int At) const;
  /// Returns whether the parse had an error in one of these pieces.
  bool hasError(int First, int Last) const;

  std::map<int, ParsedDeclaration> Declarations;
  /// The pieces that declare a parameter, a local variable or a local type.
  llvm::DenseSet<int> DeclaresLocal;
  /// The pieces that name a local or a member in every configuration.
  llvm::DenseSet<int> NamesLocal;
  /// Each is the piece of a use, and that of the declaration which it finds.
  std::vector<std::pair<int, int>> References;
  /// Sorted.
  std::vector<int> Errors;
};

} // namespace pragmatune

#endif
