// Tokens as plain text with a location, and the ways to cut a run of them.

#ifndef PRAGMATUNE_PRAGMAS_SYNTAX_TOKEN_H
#define PRAGMATUNE_PRAGMAS_SYNTAX_TOKEN_H

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/ArrayRef.h>

#include <optional>
#include <string>
#include <vector>

namespace clang {
class Preprocessor;
class Token;
} // namespace clang

namespace pragmatune {

struct Token {
  enum class Class { Identifier, Number, String, Character, Punctuation };
  Class Kind = Class::Punctuation;
  std::string Text;
  clang::SourceLocation Location;
  bool SpaceBefore = false;
  /// It is a literal that a comment marks, and Text is the name in that.
  bool IsMarked = false;

  bool isIdentifier() const { return Kind == Class::Identifier; }
  bool operator==(std::string_view Other) const { return Text == Other; }
};

using Tokens = std::vector<Token>;
using TokenSpan = llvm::ArrayRef<Token>;

Token makeToken(const clang::Token &Lexed, const clang::Preprocessor &PP);

/// The tokens of Range in every `#if` branch, with no macro expanded.
Tokens lexRange(clang::SourceRange Range, const clang::Preprocessor &PP);

/// The tokens with single spaces where the source has any.
std::string spelling(TokenSpan Run);

/// The position of the bracket that closes the one at Open, or Run.size().
std::size_t closingBracket(TokenSpan Run, std::size_t Open);

/// Run without the parentheses and braces that enclose all of it.
TokenSpan withoutBrackets(TokenSpan Run);

/// The position after the `>` that would close a `<` at Open.
std::optional<std::size_t> templateEnd(TokenSpan Run, std::size_t Open);

/// The parts between Separators that are in no brackets. Parts may be empty.
std::vector<TokenSpan> split(TokenSpan Run, std::string_view Separator);

/// Takes a name such as `a::b` off the front of Run, as one token.
std::optional<Token> takeName(TokenSpan &Run);

/// `b` of `a::b`.
std::string bareName(std::string_view Name);

/// Whether Written is Qualified with none or some of its scopes left out.
bool abbreviates(std::string_view Written, std::string_view Qualified);

} // namespace pragmatune

#endif
