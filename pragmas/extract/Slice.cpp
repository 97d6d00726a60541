#include "pragmas/extract/Slice.h"

#include "pragmas/parse/Libraries.h"
#include "runtime/plan/Variant.h"
#include "runtime/support/Text.h"

namespace pragmatune {
namespace {

/// With more, short names would add up to any name at all.
constexpr int MostPastedParts = 4;

StringRef innermost(StringRef Scope) {
  const StringRef Path = Scope.rtrim(':');
  return Path.substr(Path.rfind(':') + 1);
}

} // namespace

Slice::Slice(const Outline &Shape, ArrayRef<Placeholder> Placeholders,
             Side Where)
    : Shape(&Shape), Placeholders(Placeholders), Where(Where) {}

void Slice::keep(int Index) {
  add(Index);
  finish();
}

void Slice::keepNamesIn(const SourceText &Text) {
  std::string Plain = Text;
  for (const auto &[Index, H] :
       llvm::enumerate(StringRef(Text).contains('@') ? Placeholders
                                                     : ArrayRef<Placeholder>()))
    if (const std::string Mark = placeholder(H.Name);
        StringRef(Plain).contains(Mark)) {
      reach(Index);
      Plain = replaceAll(Plain, Mark, " 0 ");
    }
  addText(Plain);
  finish();
}

bool Slice::hasPiece(int At) const {
  if (At == Nowhere)
    return false;
  const auto Group = Shape->Code.GroupOf.find(At);
  return Group == Shape->Code.GroupOf.end() ? has(Shape->ItemOf[At])
                                            : Groups.contains(Group->second);
}

std::vector<int> Slice::pieces() const {
  std::vector<int> Sorted = KeptPieces;
  llvm::sort(Sorted);
  Sorted.erase(llvm::unique(Sorted), Sorted.end());
  llvm::erase_if(Sorted, [&](int At) { return !hasPiece(At); });
  return Sorted;
}

bool Slice::usesOnlyOnOtherTargets(StringRef Name) const {
  const Stream &Code = Shape->Code;
  bool IsUsed = false;
  for (const int At : pieces()) {
    const Piece &P = Code.Pieces[At];
    const bool Defines = P.Kind == Piece::Token
                             ? At + 2 < std::ssize(Code.Pieces) &&
                                   Code.Pieces[At + 1][0] == "=" &&
                                   Code.Pieces[At + 2][0] == "@"
                             : P[2] == Name && isListed(P[1], "define ifndef");
    if (Defines || !std::ranges::count(P.Words, Name, &RawToken::Text))
      continue;
    if (Code.isActive(P.Branch) || Code.Branches[P.Branch].FollowsTunables ||
        !Code.Branches[P.Branch].FollowsTarget)
      return false;
    IsUsed = true;
  }
  return IsUsed;
}

bool Slice::needs(StringRef List) const {
  return llvm::any_of(Foreign.keys(),
                      [&](StringRef Name) { return isListed(Name, List); });
}

bool Slice::suits(const Item &I) const {
  return Where == Side::Device ? I.OnDevice : I.OnHost;
}

void Slice::add(int Index) {
  if (Index == Nowhere || !Items.insert(Index).second)
    return;
  Pending.push_back(Index);
  llvm::append_range(KeptPieces, Shape->Items[Index].Pieces);
}

void Slice::addBranch(int Branch) {
  const Stream &Code = Shape->Code;
  for (; Branch != Nowhere && Groups.insert(Code.Branches[Branch].Group).second;
       Branch = Code.Branches[Branch].Parent) {
    const int Group = Code.Branches[Branch].Group;
    llvm::append_range(KeptPieces, Code.Groups[Group].Directives);
    for (const int At : Code.Groups[Group].Directives)
      for (const NameUse &Use : usesIn(Code.Pieces[At].Words.drop_front(2)))
        addMacro(Use.Name);
  }
}

void Slice::addText(const std::string &Text) {
  for (const NameUse &Use : usesIn(Shape->Code.lex(Text))) {
    Fragments.insert(Use.Name);
    addUse(Use, nullptr);
  }
}

void Slice::reach(int Placeholder) {
  if (Reached.insert(Placeholder).second)
    for (const std::string &Type : Placeholders[Placeholder].Types)
      addText(Type);
}

void Slice::addMacro(StringRef Name) {
  if (!Words.insert(Name).second)
    return;
  // A definition that has the tunable's value, or that would clash with one.
  bool IsDefined = false;
  if (const auto Found = Shape->Macros.find(Name); Found != Shape->Macros.end())
    for (const int Definition : Found->second) {
      add(Definition);
      const Piece &P = Shape->Code.Pieces[Shape->Items[Definition].Pieces[0]];
      IsDefined |= (P[1] == "define" && P.Branch == Nowhere) ||
                   llvm::any_of(P.Words, [](const RawToken &W) {
                     return W.Placeholder != Nowhere;
                   });
    }
  if (IsDefined)
    return;
  for (const auto &[Index, H] : llvm::enumerate(Placeholders))
    if (H.IsMacro && H.Identifier == Name) {
      Undefined.insert(Index);
      reach(Index);
      break;
    }
}

/// Whether Inner keeps User from seeing the scopes outside its own.
bool Slice::hides(const Item &Inner, const Item &User) const {
  const Stream &Code = Shape->Code;
  return !Code.isConditional(Code.Pieces[Inner.Pieces.front()].Branch) &&
         User.Scope.starts_with(Inner.Scope) &&
         (Inner.Pieces.back() < User.Pieces.front() ||
          (&Inner == &User && Inner.Declares.IsFunction));
}

/// User is null for a use that may stand anywhere.
std::vector<int> Slice::candidates(const NameUse &Use, const Item *User) const {
  const auto Found = Shape->Declarations.find(Use.Name);
  if (Found == Shape->Declarations.end() || Use.Qualifier == "std")
    return {};
  if (const auto Class = Shape->Declarations.find(Use.Qualifier);
      Class != Shape->Declarations.end() &&
      Shape->Items[Class->second.front()].Declares.IsClass &&
      !Shape->Namespaces.contains(Use.Qualifier))
    return {};
  std::size_t Innermost = 0;
  for (const int Index : Found->second)
    if (const Item &I = Shape->Items[Index];
        User && suits(I) && hides(I, *User))
      Innermost = std::max(Innermost, I.Scope.size());
  const auto IsVisible = [&](const Item &I) {
    if (!I.Scope.empty() && Shape->Nominated.contains(innermost(I.Scope)))
      return true;
    if (!Use.Qualifier.empty())
      return innermost(I.Scope) == Use.Qualifier.trim(':');
    return !User ||
           (User->Scope.starts_with(I.Scope) && I.Scope.size() >= Innermost) ||
           (I.Declares.IsFunction && !I.IsKernel &&
            Shape->ScopesWithTypes.contains(I.Scope));
  };
  std::vector<int> All, Visible;
  for (const int Index : Found->second) {
    const Item &I = Shape->Items[Index];
    if (!(suits(I) || Use.IsUnevaluated) || (I.IsKernel && !Use.IsCalled))
      continue;
    All.push_back(Index);
    if (IsVisible(I))
      Visible.push_back(Index);
  }
  // Aliases and macros make namespaces that we do not follow.
  return Visible.empty() ? All : Visible;
}

void Slice::addUse(const NameUse &Use, const Item *User) {
  addMacro(Use.Name);
  if (Use.IsUnevaluated)
    Unevaluated.insert(Use.Name);
  if (Use.IsLocal)
    return;
  const std::vector<int> Found = candidates(Use, User);
  for (const int Index : Found)
    add(Index);
  if (Found.empty() && !Shape->isMacro(Use.Name))
    Foreign.insert(Use.Name);
  if (!isAlwaysOwn(Use, Found))
    MayBeForeign.insert(Use.Name);
}

/// Found has the declarations that Use may mean.
bool Slice::isAlwaysOwn(const NameUse &Use, ArrayRef<int> Found) const {
  const Stream &Code = Shape->Code;
  const auto IsAlwaysThere = [&](int Index) {
    const int Branch = Code.Pieces[Shape->Items[Index].Pieces.front()].Branch;
    return Code.isActive(Branch) && Code.isSettled(Branch);
  };
  if (const auto Macro = Shape->Macros.find(Use.Name);
      Macro != Shape->Macros.end() &&
      llvm::any_of(Macro->second, IsAlwaysThere))
    return true;
  return (Use.Qualifier.empty() || Shape->Namespaces.contains(Use.Qualifier)) &&
         llvm::any_of(Found, IsAlwaysThere);
}

void Slice::finish() {
  while (!Pending.empty()) {
    const Item &I = Shape->Items[Pending.back()];
    Pending.pop_back();
    add(I.Parent);
    for (const int Member : I.Members)
      if (suits(Shape->Items[Member]))
        add(Member);
    for (const int Other : I.Referenced)
      if (suits(Shape->Items[Other]))
        add(Other);
    for (const int At : I.Pieces) {
      const Piece &P = Shape->Code.Pieces[At];
      addBranch(P.Branch);
      for (const RawToken &W : P.Words) {
        Pastes |= W.Text == "##";
        if (W.Placeholder != Nowhere)
          reach(W.Placeholder);
      }
    }
    Fragments.insert_range(I.Fragments);
    for (const NameUse &Use : I.Uses)
      addUse(Use, I.Kind == Item::Macro ? nullptr : &I);
  }
}

bool Slice::canBePasted(StringRef Name, int PartsLeft) const {
  if (Name.empty() || PartsLeft == 0)
    return Name.empty();
  for (std::size_t Length = 1; Length <= Name.size(); ++Length) {
    // A tunable may have any value.
    const StringRef Part = Name.take_front(Length);
    if ((Fragments.contains(Part) || llvm::all_of(Part, llvm::isDigit) ||
         Part == "true" || Part == "false") &&
        canBePasted(Name.drop_front(Length), PartsLeft - 1))
      return true;
  }
  return false;
}

bool Slice::isInspected(const Item &Member) const {
  const Item &Class = Shape->Items[Member.Parent];
  const auto IsDeviceCode = [&](int Index) {
    const Item &I = Shape->Items[Index];
    return I.Declares.IsFunction && I.OnDevice &&
           !llvm::is_contained(I.Declares.Specifiers, "constexpr");
  };
  const auto IsHostFunction = [&](int Index) {
    const Item &I = Shape->Items[Index];
    return I.Declares.IsFunction && !I.OnDevice;
  };
  const auto NeedsHost = [&](const NameUse &Use) {
    if (const auto Found = Shape->Declarations.find(Use.Name);
        Found != Shape->Declarations.end() && !Use.IsLocal &&
        !Use.IsUnevaluated && llvm::all_of(Found->second, IsHostFunction))
      return true;
    return isListed(Use.Name, "std cout cerr *stream vector string torch at "
                              "thrust cuda* hip*");
  };
  // Templates compute types with operators and constructors, to which no name
  // leads. One with no device code is there for nothing else.
  if (Where == Side::Device &&
      Shape->Code.Pieces[Class.Pieces.front()][0] == "template" &&
      llvm::none_of(Member.Uses, NeedsHost) &&
      (Member.Declares.IsOperator ||
       llvm::none_of(Class.Members, IsDeviceCode)))
    return true;
  return llvm::any_of(Member.Declares.Names, [&](StringRef Name) {
    return Unevaluated.contains(Name) &&
           !llvm::is_contained(Class.Declares.Names, Name);
  });
}

bool Slice::isImplied(const Item &I) const {
  const auto IsAtHand = [&](StringRef Name) {
    const auto Found = Shape->Declarations.find(Name);
    return Found == Shape->Declarations.end() ||
           llvm::any_of(Found->second, [&](int Index) {
             const Item &Other = Shape->Items[Index];
             return has(Index) || !Other.IsType || &Other == &I;
           });
  };
  if (I.Parent != Nowhere && !Shape->Items[I.Parent].Members.empty())
    return has(I.Parent) && isInspected(I);
  if (!suits(I))
    return false;
  // As in `std::hash<Key>`.
  if (I.Declares.IsClass && I.Scope == "std::")
    return Where == Side::Host &&
           llvm::all_of(llvm::map_range(I.Uses, std::mem_fn(&NameUse::Name)),
                        IsAtHand);
  // A range-based `for` calls these two.
  const bool IsBound = I.Declares.IsFunction && I.Declares.Names.size() == 1 &&
                       isListed(I.Declares.Names[0], "begin end");
  return (I.Declares.IsOperator || IsBound) &&
         llvm::all_of(I.Declares.Parameters, IsAtHand);
}

void Slice::keepUnnamed() {
  for (bool Grew = true; Grew; finish()) {
    for (const int Index : Shape->Unnamed)
      if (!has(Index) && isImplied(Shape->Items[Index]))
        add(Index);
    if (Pastes)
      for (const auto *Table : {&Shape->Macros, &Shape->Declarations})
        for (const StringRef Name : Table->keys())
          if (!Words.contains(Name) && canBePasted(Name, MostPastedParts))
            addUse({.Name = Name}, nullptr);
    Grew = !Pending.empty();
  }
}

} // namespace pragmatune
