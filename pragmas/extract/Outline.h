// The stream cut into items, each of which is kept or dropped as a whole, with
// the names that each declares and uses.

#ifndef PRAGMATUNE_PRAGMAS_EXTRACT_OUTLINE_H
#define PRAGMATUNE_PRAGMAS_EXTRACT_OUTLINE_H

#include "pragmas/extract/Declarator.h"
#include "pragmas/extract/ParsedCode.h"

#include <llvm/ADT/StringSet.h>

namespace pragmatune {

struct NameUse {
  StringRef Name;
  /// The `X` of `X::Name`, or "::" where no name stands before that.
  StringRef Qualifier;
  /// It is a member, a local variable or a keyword, unless it is a macro.
  bool IsLocal = false;
  bool IsCalled = false;
  /// It is in `sizeof`, `decltype` or `using`, where host code may be named.
  bool IsUnevaluated = false;
};

struct Item {
  enum Kinds {
    /// At namespace scope, or a member of the class Parent.
    Declaration,
    /// A use of a macro that makes whole declarations.
    MacroCall,
    /// A `#define` or an `#undef`.
    Macro,
    /// The opening and the closing of a namespace or of `extern "C"`.
    Frame,
    /// Braces whose partners depend on macros or on `#if`.
    LooseBraces,
    UsingNamespace,
    /// A `static_assert` or an `#error`.
    Check,
    Include,
    Pragma,
    /// An explicit instantiation, which would only slow the compiler down.
    Unwanted
  } Kind = Declaration;

  std::vector<int> Pieces;
  /// The frame or the class around it.
  int Parent = Nowhere;
  std::vector<int> Members;
  /// The named namespaces around it, as in "blas::detail::".
  std::string Scope;

  /// Null where only tokens tell what it is.
  const ParsedDeclaration *Parsed = nullptr;
  Declarator Declares;
  bool OnDevice = true, OnHost = true, IsKernel = false, IsType = false;
  std::vector<NameUse> Uses;
  /// The items to which the parse resolved its names and operators.
  std::vector<int> Referenced;
  /// Words that a macro might paste into a name.
  std::vector<StringRef> Fragments;
};

struct Outline {
  /// Throws Error where the source is past our limits.
  Outline(const TranslationUnit &Unit, ArrayRef<Placeholder> Placeholders);

  int itemAt(clang::SourceLocation Location) const;
  bool isMember(const Item &I) const {
    return I.Parent != Nowhere && Items[I.Parent].Kind == Item::Declaration;
  }
  bool isMacro(StringRef Name) const { return Macros.contains(Name); }
  ArrayRef<int> itemsOf(Item::Kinds Kind) const {
    const auto Found = ByKind.find(Kind);
    return Found == ByKind.end() ? ArrayRef<int>() : ArrayRef(Found->second);
  }
  /// The tokens of an item, less its directives and its members.
  std::vector<const RawToken *> tokensOf(const Item &I) const;
  /// Words, and all the words that their macros may expand to.
  llvm::StringSet<> expansions(ArrayRef<StringRef> Words) const;

  Stream Code;
  ParsedCode Parsed;
  std::vector<Item> Items;
  /// By piece. Conditional and `#pragma tune` directives are in no item.
  std::vector<int> ItemOf;
  /// Items by the name that they declare. Members are not here.
  llvm::StringMap<std::vector<int>> Macros, Declarations, Namespaces;
  /// Items that code may need without naming them: operators, members, and so
  /// on.
  std::vector<int> Unnamed;
  std::map<Item::Kinds, std::vector<int>> ByKind;
  /// The last name of each `using namespace`.
  llvm::StringSet<> Nominated;
  /// The scopes that declare types, in which arguments lead to functions.
  llvm::StringSet<> ScopesWithTypes;
};

/// Makes the items of Shape.Code, with their kinds, parents and scopes.
void cutIntoItems(Outline &Shape);

/// Fills in the kind, the names and the sides of a Declaration or a MacroCall.
void classify(Outline &Shape, Item &I);
/// Adds to I what the AST says of I.Parsed.
void addParsedFacts(const Outline &Shape, Item &I);

/// Fills in Uses and Fragments.
void findUses(const Outline &Shape, Item &I);
/// For a directive, or for other words that declare nothing.
std::vector<NameUse> usesIn(ArrayRef<RawToken> Words);

} // namespace pragmatune

#endif
