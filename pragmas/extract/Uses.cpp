// Finds the names that an item uses. A name too many keeps code that is not
// needed, and a name too few breaks a variant: so a name counts as local only
// where its declaration is beyond doubt.

#include "pragmas/extract/Outline.h"
#include "pragmas/parse/Libraries.h"

namespace pragmatune {
namespace {

bool isBuiltInType(StringRef Text) {
  return isListed(Text.rtrim("0123456789"),
                  "auto bool char short int long unsigned float double void "
                  "half uchar ushort uint ulong size_t int*_t uint*_t");
}

/// Follows the variables and parameters that hide names outside an item.
class Locals {
public:
  explicit Locals(const Stream &Code) : Code(Code) {}

  /// Takes the token at Index, and tells whether it names a local. Declares is
  /// absent where the AST cannot say whether the token declares one.
  bool take(ArrayRef<const RawToken *> Words, std::size_t Index, int Branch,
            std::optional<bool> Declares) {
    const StringRef Text = Words[Index]->Text;
    if (Text == "template") {
      InTemplateHeader = true;
    } else if (Text == "(" || Text == ")") {
      Parentheses += nesting(Text);
    } else if (Text == "{") {
      Outer.push_back(std::exchange(Parentheses, 0));
      InTemplateHeader = false;
    } else if (Text == "}" && !Outer.empty()) {
      Parentheses = Outer.pop_back_val();
      endStatement();
    } else if (Text == ";") {
      endStatement();
    }
    if (!Words[Index]->isName())
      return false;
    if (Declares ? *Declares : seemsToDeclare(Words, Index))
      Visible.push_back(
          {Text, Outer.size(), Parentheses > 0 || InTemplateHeader, Branch});
    return llvm::any_of(Visible, [&](const Local &L) {
      return L.Name == Text && isWithin(Branch, L.Branch);
    });
  }

private:
  struct Local {
    StringRef Name;
    std::size_t Depth;
    /// A parameter, or the variable of a loop.
    bool EndsWithStatement;
    int Branch;
  };

  bool isWithin(int Inner, int Branch) const {
    while (Inner > Branch)
      Inner = Code.Branches[Inner].Parent;
    return Inner == Branch;
  }

  void endStatement() {
    InTemplateHeader = false;
    std::erase_if(Visible, [&](const Local &L) {
      return L.Depth > Outer.size() ||
             (L.Depth == Outer.size() && L.EndsWithStatement && !Parentheses);
    });
  }

  bool seemsToDeclare(ArrayRef<const RawToken *> Words,
                      std::size_t Index) const {
    if (Index == 0 || Index + 1 == Words.size() ||
        !isListed(Words[Index + 1]->Text, "= ; , ) [ >"))
      return false;
    const RawToken &Previous = *Words[Index - 1];
    if (Previous.Text == "typename" || Previous.Text == "class")
      return InTemplateHeader;
    if (isListed(Previous.Text, "restrict __restrict*"))
      return true;
    while (Index > 1 && (Words[Index - 1]->Text == "*" ||
                         isListed(Words[Index - 1]->Text, "& const")))
      --Index;
    // A type whose name is no keyword may be a variable's name too.
    const RawToken &Type = *Words[Index - 1];
    return isBuiltInType(Type.Text) && (Type.IsKeyword || &Type == &Previous ||
                                        (Outer.empty() && Parentheses == 1));
  }

  const Stream &Code;
  std::vector<Local> Visible;
  /// The parentheses that are open outside each open brace.
  llvm::SmallVector<int> Outer;
  int Parentheses = 0;
  bool InTemplateHeader = false;
};

NameUse useAt(ArrayRef<const RawToken *> Words, std::size_t Index) {
  const auto Text = [&](std::size_t I) {
    return I < Words.size() ? Words[I]->Text : "";
  };
  // After `)`, a keyword or a macro, an arrow may start a return type.
  const bool IsMember =
      Text(Index - 1) == "." ||
      (Text(Index - 1) == "->" && Index > 1 && Words[Index - 2]->isName() &&
       Text(Index - 2).upper() != Text(Index - 2));
  NameUse Use{.Name = Text(Index),
              .IsLocal = Words[Index]->IsKeyword || IsMember,
              .IsCalled = isListed(Text(Index + 1), "( < <<<")};
  if (Text(Index - 1) == "::")
    Use.Qualifier =
        Index > 1 && Words[Index - 2]->isName() ? Text(Index - 2) : "::";
  return Use;
}

void addPragmaString(const Outline &Shape, ArrayRef<const RawToken *> Words,
                     std::size_t Index, Item &I) {
  if (Words[Index]->Text == "_Pragma" && Index + 2 < Words.size())
    llvm::append_range(
        I.Uses, usesIn(Shape.Code.lex(Words[Index + 2]->Text.trim('"').str())));
}

void findMacroUses(const Outline &Shape, Item &I) {
  const Piece &P = Shape.Code.Pieces[I.Pieces.front()];
  const ArrayRef<RawToken> Body = P.macroBody();
  const ArrayRef<RawToken> Parameters =
      P.Words.drop_front(3).drop_back(Body.size());
  const auto Words = llvm::to_vector(llvm::make_pointer_range(Body));
  for (const auto &[Index, W] : llvm::enumerate(Body)) {
    if (llvm::is_contained(
            llvm::map_range(Parameters, std::mem_fn(&RawToken::Text)), W.Text))
      continue;
    I.Fragments.push_back(W.Text);
    if (!W.IsIdentifier)
      continue;
    I.Uses.push_back(useAt(Words, Index));
    // The call's parentheses may follow the macro.
    I.Uses.back().IsCalled |= Index + 1 == Body.size();
    addPragmaString(Shape, Words, Index, I);
  }
}

} // namespace

std::vector<NameUse> usesIn(ArrayRef<RawToken> Words) {
  const auto Pointers = llvm::to_vector(llvm::make_pointer_range(Words));
  std::vector<NameUse> Uses;
  for (const auto &[Index, W] : llvm::enumerate(Words))
    if (W.IsIdentifier)
      Uses.push_back(useAt(Pointers, Index));
  return Uses;
}

void findUses(const Outline &Shape, Item &I) {
  if (I.Kind == Item::Macro)
    return findMacroUses(Shape, I);
  const std::vector<const RawToken *> Words = Shape.tokensOf(I);
  const bool IsRead =
      I.Parsed && !Shape.Parsed.hasError(I.Parsed->First, I.Parsed->Last);
  Locals Hidden(Shape.Code);
  std::size_t Index = 0;
  int MacroDepth = 0, OperandDepth = 0;
  for (const int At : I.Pieces) {
    const Piece &P = Shape.Code.Pieces[At];
    if (P.Kind != Piece::Token) {
      if (P.Kind == Piece::Pragma ||
          (P.Kind == Piece::Include && Shape.Code.Headers.at(At).Name.empty()))
        llvm::append_range(I.Uses, usesIn(P.Words.drop_front(2)));
      continue;
    }
    const StringRef Previous = Index > 0 ? Words[Index - 1]->Text : "";
    if (MacroDepth > 0 || (P[0] == "(" && Shape.isMacro(Previous))) {
      MacroDepth += nesting(P[0]);
      I.Fragments.push_back(P[0]);
    }
    if (OperandDepth > 0 ||
        (P[0] == "(" && isListed(Previous, "sizeof decltype")))
      OperandDepth += nesting(P[0]);
    // A fingerprint must not change with the branches that a parse takes.
    std::optional<bool> Declares;
    if (Shape.Code.isSettled(P.Branch) && Shape.Code.isActive(P.Branch))
      if (const bool Seen = Shape.Parsed.DeclaresLocal.contains(At);
          Seen || IsRead)
        Declares = Seen;
    const bool IsHidden = Hidden.take(Words, Index, P.Branch, Declares);
    if (Words[Index]->IsIdentifier) {
      I.Uses.push_back(useAt(Words, Index));
      I.Uses.back().IsLocal |= (IsHidden && Previous != "::") ||
                               Shape.Parsed.NamesLocal.contains(At);
      I.Uses.back().IsUnevaluated =
          OperandDepth > 0 || Words[0]->Text == "using";
      addPragmaString(Shape, Words, Index, I);
    }
    ++Index;
  }
}

} // namespace pragmatune
