// The `#if` structure of the user's files, with the branches that the parse did
// not take.

#ifndef PRAGMATUNE_PRAGMAS_BIND_BRANCHES_H
#define PRAGMATUNE_PRAGMAS_BIND_BRANCHES_H

#include "pragmas/syntax/Token.h"

#include <deque>
#include <map>

namespace pragmatune {

bool isUserCode(clang::SourceLocation Location,
                const clang::SourceManager &Sources);

struct IfBranch {
  /// As after `#if`, also for `#ifdef`. Empty for `#else`.
  Tokens Condition;
  /// The branch around this one, and the one before it in the same `#if`.
  const IfBranch *Parent = nullptr, *Previous = nullptr;
};

/// A `#define`, an `#error`, or a line that declares something.
struct RawDirective {
  clang::SourceLocation Location;
  /// What follows the macro's name or `error`, or else the whole line.
  Tokens Body;
};

class Branches {
public:
  explicit Branches(const clang::Preprocessor &PP);

  /// Those that hold Location or an `#include` that leads to it.
  std::vector<const IfBranch *> around(clang::SourceLocation Location) const;

  llvm::ArrayRef<RawDirective> definitions(const std::string &Macro) const;
  /// The lines under an `#if` that look as if they declare Name.
  llvm::ArrayRef<RawDirective> declarations(const std::string &Name) const;
  const std::vector<RawDirective> &errors() const { return Errors; }
  const std::vector<clang::SourceLocation> &staticAsserts() const {
    return StaticAsserts;
  }
  /// Returns a place in each branch.
  const std::vector<clang::SourceLocation> &starts() const { return Starts; }
  /// Returns whether the branch is chosen by a name that IsCause accepts,
  /// directly or through the user's macros.
  bool dependsOn(const IfBranch &Branch,
                 bool (*IsCause)(llvm::StringRef)) const;
  /// Returns whether that holds for any branch around Location.
  bool dependsOn(clang::SourceLocation Location,
                 bool (*IsCause)(llvm::StringRef)) const;

  /// Returns the identifiers outside `#pragma tune`.
  auto words() const { return llvm::make_first_range(FirstUses); }
  /// The user's files.
  auto files() const { return llvm::make_first_range(Innermost); }
  /// Where Word first stands outside a `#pragma tune`, if anywhere.
  clang::SourceLocation firstUse(const std::string &Word) const;

private:
  void scan(clang::FileID File);
  const IfBranch *directive(TokenSpan Line, const IfBranch *Current);
  void noteWords(TokenSpan Line);
  void noteDeclarations(TokenSpan Line);

  const clang::Preprocessor &PP;
  std::deque<IfBranch> All;
  /// For each file, the innermost branch from each offset on.
  std::map<clang::FileID, std::map<unsigned, const IfBranch *>> Innermost;
  std::map<std::string, std::vector<RawDirective>> Definitions, Declared;
  std::vector<RawDirective> Errors;
  std::vector<clang::SourceLocation> StaticAsserts, Starts;
  std::map<std::string, clang::SourceLocation> FirstUses;
};

} // namespace pragmatune

#endif
