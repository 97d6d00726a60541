// The user's files as one run of tokens and directives: their headers inlined,
// no macro expanded, and every `#if` branch present.

#ifndef PRAGMATUNE_PRAGMAS_EXTRACT_STREAM_H
#define PRAGMATUNE_PRAGMAS_EXTRACT_STREAM_H

#include "pragmas/extract/Placeholder.h"
#include "pragmas/parse/TranslationUnit.h"

#include <deque>

namespace pragmatune {

using llvm::ArrayRef;
using llvm::StringRef;

/// Stands for no index.
constexpr int Nowhere = -1;

struct RawToken {
  StringRef Text;
  /// Line is 0 where the word is in no file.
  unsigned Offset = 0, Line = 0, Column = 0;
  /// One word stands for all the tokens of a tunable's value.
  int Placeholder = Nowhere;
  /// The position of this place among the placeholder's sites.
  int Site = Nowhere;
  bool IsIdentifier = false, IsKeyword = false;
  bool StartsLine = false, Spaced = false;
  /// For a `__has_include` with a header's name, what the user's build finds.
  std::optional<bool> FindsHeader;

  bool isName() const { return IsIdentifier && !IsKeyword; }
};

/// A token, or a whole directive.
struct Piece {
  enum Kinds { Token, Macro, If, Else, Endif, Include, Pragma, Error } Kind;
  ArrayRef<RawToken> Words;
  StringRef File;
  /// The branch that it is in. A conditional directive is in none of its own.
  int Branch = Nowhere;

  /// The text of a word, or else "".
  StringRef operator[](std::size_t Index) const {
    return Index < Words.size() ? Words[Index].Text : "";
  }
  /// For a Macro.
  bool takesArguments() const { return (*this)[3] == "(" && !Words[3].Spaced; }
  ArrayRef<RawToken> macroBody() const;
};

struct Branch {
  int Parent = Nowhere, Group = Nowhere;
  /// The parse took it.
  bool Active = false;
  /// Whether it is taken may change with the tunables, or with the target.
  bool FollowsTunables = false, FollowsTarget = false;
};

/// From `#if` to `#endif`.
struct Group {
  std::vector<int> Directives, Branches;
  bool IsIncludeGuard = false;
};

/// An `#include` of a file that is not the user's.
struct ForeignHeader {
  /// Empty where a macro names it.
  std::string Name;
  /// Empty where it is missing.
  std::string Path;
};

struct Stream {
  /// Throws Error where the result is past our limits.
  Stream(const TranslationUnit &Unit, ArrayRef<Placeholder> Placeholders);

  /// The piece that holds Location or the macro use that it came from.
  int pieceAt(clang::SourceLocation Location) const;
  bool isActive(int Branch) const {
    return Branch == Nowhere || Branches[Branch].Active;
  }
  /// Returns whether every configuration and target takes the branch if the
  /// parse did, and none otherwise.
  bool isSettled(int Branch) const {
    return Branch == Nowhere || (!Branches[Branch].FollowsTunables &&
                                 !Branches[Branch].FollowsTarget);
  }
  /// Returns whether the branch is in any `#if` but an include guard.
  bool isConditional(int Branch) const;
  /// The words of text that is in no file.
  ArrayRef<RawToken> lex(std::string Text) const;

  const TranslationUnit &Unit;
  std::vector<Piece> Pieces;
  /// The first pieces are the build's `-D` macros, less those of tunables.
  int CommandLinePieces = 0;
  std::vector<Branch> Branches;
  std::vector<Group> Groups;
  /// These two go by piece.
  llvm::DenseMap<int, int> GroupOf;
  std::map<int, ForeignHeader> Headers;

private:
  class Reader;

  void markUnsettledBranches(ArrayRef<Placeholder> Placeholders);

  /// The pieces of each file that the parse read, in order.
  llvm::DenseMap<clang::FileID, std::vector<int>> PiecesOf;
  /// What words point into.
  mutable std::deque<std::string> Texts;
  mutable std::deque<std::vector<RawToken>> Lexed;
};

/// The macro that a `-D` or `-U` flag names, or else "".
StringRef macroOfFlag(StringRef Flag);

} // namespace pragmatune

#endif
