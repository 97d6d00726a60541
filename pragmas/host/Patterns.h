// Finds shapes in code as it is written. The AST will not do: it has one `#if`
// branch, and lacks host code that needs a missing header.

#ifndef PRAGMATUNE_PRAGMAS_HOST_PATTERNS_H
#define PRAGMATUNE_PRAGMAS_HOST_PATTERNS_H

#include "pragmas/bind/Snapshot.h"

namespace pragmatune {

/// A definition that runs on the host alone, or one that may run on a device.
bool isHostFunction(const clang::NamedDecl &D);
bool isDeviceFunction(const clang::NamedDecl &D);

std::vector<const clang::FunctionDecl *> hostFunctions(const Snapshot &Parse);

/// The whole of a declaration, without its `#pragma tune` lines.
Tokens tokensOf(const Snapshot &Parse, const clang::NamedDecl &D);

/// Returns the text of each token. The views point into Run.
std::vector<std::string_view> wordsOf(TokenSpan Run);

/// Whether Run starts with the words of Pattern, where `a|b` is either.
bool startsWith(TokenSpan Run, llvm::StringRef Pattern);
bool contains(TokenSpan Run, llvm::StringRef Pattern);

/// What is between the bracket at Open and its partner.
TokenSpan inside(TokenSpan Run, std::size_t Open);

/// Run up to the first `,` or `;` outside brackets, or to an unmatched bracket.
TokenSpan firstExpression(TokenSpan Run);

struct ForLoop {
  TokenSpan Start, Test, Step, Body;
};
std::vector<ForLoop> forLoops(TokenSpan Run);

} // namespace pragmatune

#endif
