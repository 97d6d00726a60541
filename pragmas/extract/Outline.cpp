#include "pragmas/extract/Outline.h"

#include "pragmas/parse/Libraries.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/Lexer.h>

namespace pragmatune {

using namespace clang;

namespace {

/// A declaration with errors has no sure extent, but Clang still knows its
/// name, even where a macro makes that.
void addUnsoundNames(Outline &Shape, const DeclContext &Context) {
  for (const Decl *D : Context.decls()) {
    const int Index = Shape.itemAt(D->getLocation());
    if (Index == Nowhere || Shape.Items[Index].Parsed)
      continue;
    if (isa<NamespaceDecl, LinkageSpecDecl>(D))
      addUnsoundNames(Shape, *cast<DeclContext>(D));
    std::vector<StringRef> &Names = Shape.Items[Index].Declares.Names;
    if (const auto *Named = dyn_cast<NamedDecl>(D);
        isa<ValueDecl, TemplateDecl, TypedefNameDecl>(D) && !D->isImplicit() &&
        !D->getDeclContext()->isRecord() && Named->getIdentifier() &&
        !llvm::is_contained(Names, Named->getName()))
      Names.push_back(Named->getName());
  }
}

/// Adds the names that the parse saw `##` make.
void addPastedUses(Outline &Shape) {
  const SourceManager &Sources = Shape.Code.Unit.sources();
  for (unsigned Index = 1; Index < Sources.local_sloc_entry_size(); ++Index) {
    const SrcMgr::SLocEntry &Entry = Sources.getLocalSLocEntry(Index);
    if (!Entry.isExpansion())
      continue;
    const SourceLocation Spelling = Entry.getExpansion().getSpellingLoc();
    const int User = Shape.itemAt(Entry.getExpansion().getExpansionLocStart());
    if (User == Nowhere || !Spelling.isFileID() ||
        !Sources.isWrittenInScratchSpace(Spelling))
      continue;
    const char *Start = Sources.getCharacterData(Spelling);
    const char *End = Start;
    while (isAsciiIdentifierContinue(*End))
      ++End;
    Shape.Items[User].Uses.push_back({.Name = StringRef(Start, End - Start)});
  }
}

void hideMembers(Outline &Shape, const Item &Class) {
  llvm::StringSet<> Names;
  for (const int Member : Class.Members)
    if (const Declarator &H = Shape.Items[Member].Declares;
        !H.IsFunction && !Shape.Items[Member].IsType)
      Names.insert_range(H.Names);
  for (const int Member : Class.Members)
    if (Item &I = Shape.Items[Member]; I.Declares.IsFunction)
      for (NameUse &Use : I.Uses)
        Use.IsLocal |= Use.Qualifier.empty() && Names.contains(Use.Name);
}

void enterNames(Outline &Shape, Item::Kinds Kind) {
  for (const auto &[Index, I] : llvm::enumerate(Shape.Items))
    if (I.Kind == Kind && !Shape.isMember(I)) {
      for (const StringRef Name : I.Declares.Names)
        Shape.Declarations[Name].push_back(Index);
      if (I.Declares.IsClass)
        Shape.ScopesWithTypes.insert(I.Scope);
    }
}

} // namespace

Outline::Outline(const TranslationUnit &Unit,
                 ArrayRef<Placeholder> Placeholders)
    : Code(Unit, Placeholders), Parsed(Code) {
  cutIntoItems(*this);
  // A call in another branch is guessed from the declarations, and from the
  // calls that were parsed.
  for (Item &I : Items)
    if (I.Kind == Item::Declaration || I.Parsed)
      classify(*this, I);
  addUnsoundNames(*this, *Unit.context().getTranslationUnitDecl());
  enterNames(*this, Item::Declaration);
  for (Item &I : Items)
    if (I.Kind == Item::MacroCall && !I.Parsed)
      classify(*this, I);
  enterNames(*this, Item::MacroCall);

  for (const auto &[Index, I] : llvm::enumerate(Items)) {
    findUses(*this, I);
    ByKind[I.Kind].push_back(Index);
    const Declarator &H = I.Declares;
    if (isMember(I) || H.IsOperator || (H.IsClass && I.Scope == "std::") ||
        (H.Names.size() == 1 && isListed(H.Names[0], "begin end")))
      Unnamed.push_back(Index);
  }
  for (const Item &I : Items)
    hideMembers(*this, I);
  addPastedUses(*this);
  for (const auto &[Use, Declared] : Parsed.References)
    if (ItemOf[Use] != Nowhere && ItemOf[Declared] != Nowhere)
      Items[ItemOf[Use]].Referenced.push_back(ItemOf[Declared]);
}

int Outline::itemAt(SourceLocation Location) const {
  const int At = Code.pieceAt(Location);
  return At == Nowhere ? Nowhere : ItemOf[At];
}

std::vector<const RawToken *> Outline::tokensOf(const Item &I) const {
  std::vector<const RawToken *> Words;
  for (const int At : I.Pieces)
    if (Code.Pieces[At].Kind == Piece::Token)
      Words.push_back(&Code.Pieces[At].Words.front());
  return Words;
}

llvm::StringSet<> Outline::expansions(ArrayRef<StringRef> Words) const {
  llvm::StringSet<> Seen;
  for (llvm::SmallVector<StringRef> Work(Words); !Work.empty();) {
    const StringRef Name = Work.pop_back_val();
    const auto Found = Macros.find(Name);
    if (!Seen.insert(Name).second || Found == Macros.end())
      continue;
    for (const int Definition : Found->second)
      for (const RawToken &W :
           Code.Pieces[Items[Definition].Pieces.front()].macroBody())
        if (W.IsIdentifier)
          Work.push_back(W.Text);
  }
  return Seen;
}

} // namespace pragmatune
