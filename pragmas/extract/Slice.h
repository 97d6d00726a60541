// The items that some code needs, directly or through others.

#ifndef PRAGMATUNE_PRAGMAS_EXTRACT_SLICE_H
#define PRAGMATUNE_PRAGMAS_EXTRACT_SLICE_H

#include "pragmas/extract/Outline.h"

#include <set>

namespace pragmatune {

enum class Side { Device, Host };

struct Slice {
  Slice(const Outline &Shape, ArrayRef<Placeholder> Placeholders, Side Where);

  /// Each of these also keeps all that the new code needs.
  void keep(int Index);
  /// Text is code at the end of the file, and may have placeholders.
  void keepNamesIn(const SourceText &Text);
  /// Keeps what no name leads to: operators, and names that `##` may make.
  void keepUnnamed();

  bool has(int Index) const { return Items.contains(Index); }
  bool hasPiece(int At) const;
  /// All that it has, in order.
  std::vector<int> pieces() const;
  /// Returns whether the code has Name, but only in branches that this target
  /// never takes.
  bool usesOnlyOnOtherTargets(StringRef Name) const;
  /// Whether a name that the user does not declare is in List.
  bool needs(StringRef List) const;

  const Outline *Shape;
  ArrayRef<Placeholder> Placeholders;
  Side Where;
  /// These two have indices.
  llvm::DenseSet<int> Items, Groups;
  /// Indices into Placeholders.
  std::set<int> Reached;
  /// Those of Reached that need a `#define`, because the files have none.
  std::set<int> Undefined;
  /// Every identifier, and those that mean something outside the user's files.
  llvm::StringSet<> Words, Foreign;
  /// Foreign, and those that may be so in another branch or namespace.
  llvm::StringSet<> MayBeForeign;

private:
  void add(int Index);
  void addBranch(int Branch);
  void addUse(const NameUse &Use, const Item *User);
  void addMacro(StringRef Name);
  void addText(const std::string &Text);
  void reach(int Placeholder);
  void finish();
  bool hides(const Item &Inner, const Item &User) const;
  /// Whether code may use it without naming it.
  bool isImplied(const Item &I) const;
  /// Whether `decltype` and its kin may see a member of the other side.
  bool isInspected(const Item &Member) const;
  bool suits(const Item &I) const;
  std::vector<int> candidates(const NameUse &Use, const Item *User) const;
  bool isAlwaysOwn(const NameUse &Use, ArrayRef<int> Found) const;
  bool canBePasted(StringRef Name, int PartsLeft) const;

  std::vector<int> Pending, KeptPieces;
  llvm::StringSet<> Fragments, Unevaluated;
  bool Pastes = false;
};

/// Adds the `#include`s and the `using namespace`s that Code needs. Gives the
/// headers that it needs too, and got through one that is left out.
std::vector<std::string> keepHeaders(Slice &Code);

/// Returns whether Code needs a header from a system folder of the flags.
bool usesLibraryFolder(Slice &Code);

/// Whether Code uses a library that the parse has not read.
bool usesUnreadLibrary(const Slice &Code);

} // namespace pragmatune

#endif
