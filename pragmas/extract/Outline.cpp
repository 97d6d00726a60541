#include "pragmas/extract/Outline.h"

#include "pragmas/parse/Libraries.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/Lexer.h>

namespace pragmatune {

using namespace clang;

namespace {

bool hasAny(const llvm::StringSet<> &Words, StringRef List) {
  return llvm::any_of(Words.keys(),
                      [&](StringRef Name) { return isListed(Name, List); });
}

bool isMember(const Outline &Shape, const Item &I) {
  return I.Parent != Nowhere && Shape.Items[I.Parent].Kind == Item::Declaration;
}

/// Decides which compilers may see a declaration with these specifiers.
void setSides(const Outline &Shape, Item &I, const llvm::StringSet<> &Words) {
  const std::optional<Language> Dialect = Shape.Code.Unit.job().Dialect;
  const Declarator &H = I.Declares;
  I.IsType = !H.IsFunction && hasAny(Words, "struct class union enum typedef "
                                            "using namespace concept");
  if (Dialect == Language::OpenCL)
    I.IsKernel = hasAny(Words, "kernel __kernel");
  if (!Dialect || Dialect == Language::OpenCL)
    return;
  I.IsKernel = Words.contains("__global__");
  if (hasAny(Words, "constexpr consteval typedef using virtual") ||
      (!H.IsFunction && (I.IsType || isMember(Shape, I))))
    return;
  // Libraries have macros for the qualifiers, in headers that we do not read.
  const bool Both = llvm::any_of(Words.keys(), [&](StringRef Name) {
    return !Shape.isMacro(Name) && isListed(Name, "*_DEVICE* *_HD");
  });
  const bool Device = I.IsKernel || hasAny(Words, "__device__ __constant__ "
                                                  "__shared__ __managed__");
  const bool IsConstant = !H.HasBody && Words.contains("const");
  I.OnDevice = Both || Device || IsConstant || hasAny(Words, "texture surface");
  I.OnHost = !Device || Both || IsConstant || Words.contains("__host__");
}

void classify(Outline &Shape, Item &I) {
  const std::vector<const RawToken *> Words = Shape.tokensOf(I);
  const auto Text = [&](std::size_t Index) {
    return Index < Words.size() ? Words[Index]->Text : "";
  };
  if (Text(0) == "using" && Text(1) == "namespace") {
    I.Kind = Item::UsingNamespace;
    Shape.Nominated.insert(Text(Words.size() - 2));
    return;
  }
  if (isListed(Text(0), "static_assert _Static_assert")) {
    I.Kind = Item::Check;
    return;
  }
  if (const bool Extern = Text(0) == "extern";
      Text(Extern) == "template" && Text(Extern + 1) != "<") {
    I.Kind = Item::Unwanted;
    return;
  }
  Declarator &H = I.Declares = readDeclarator(
      Words, [&](StringRef Name) { return Shape.isMacro(Name); });
  if (!isListed(Text(Words.size() - 2), "default delete"))
    setSides(Shape, I, Shape.expansions(H.Specifiers));
  if (Text(0) == "using")
    H.ExtendsStd = false;
  if (H.Qualifier.empty() || Text(0) == "using")
    return;
  if (H.ExtendsStd || Shape.Namespaces.contains(H.Qualifier)) {
    I.Scope += H.Qualifier.str() + "::";
  } else {
    // A member that is defined outside its class goes with the class.
    H.Names = {H.Qualifier};
    H.IsOperator = false;
    I.OnDevice |= !H.IsFunction;
  }
}

/// Whether D is what its item is there for. A member that is defined outside
/// its class is not, nor is the `struct X` in a function's parameters.
bool introducesName(const Decl &D) {
  const auto *Tag = dyn_cast<TagDecl>(&D);
  return !D.isImplicit() && !D.getDeclContext()->isRecord() &&
         !isa<NamespaceDecl, UsingDirectiveDecl>(D) &&
         (!Tag || Tag->isCompleteDefinition() || Tag->isFreeStanding());
}

/// Adds the names that the tokens did not show, as where macros make them.
void addParsedNames(Outline &Shape, const DeclContext &Context) {
  for (const Decl *D : Context.decls()) {
    if (const auto *Enum = dyn_cast<EnumDecl>(D);
        isa<NamespaceDecl, LinkageSpecDecl>(D) || (Enum && !Enum->isScoped()))
      addParsedNames(Shape, *cast<DeclContext>(D));
    const auto *Named = dyn_cast<NamedDecl>(D);
    const int Index = Shape.itemAt(D->getLocation());
    if (!Named || Index == Nowhere || !introducesName(*D))
      continue;
    Item &I = Shape.Items[Index];
    if (const FunctionDecl *Function = D->getAsFunction()) {
      I.Declares.IsOperator |= Function->isOverloadedOperator();
      I.IsKernel |=
          I.Kind == Item::Declaration && Function->hasAttr<CUDAGlobalAttr>();
      I.OnDevice |= Function->hasAttr<CUDADeviceAttr>() || I.IsKernel;
    }
    if (Named->getIdentifier() &&
        !llvm::is_contained(I.Declares.Names, Named->getName()))
      I.Declares.Names.push_back(Named->getName());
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

/// The parse has not expanded a call in another branch. It declares what its
/// arguments name, or what the same macro declares in the branch that is taken.
void guessNames(Outline &Shape, Item &Call) {
  const Stream &Code = Shape.Code;
  const Piece &First = Code.Pieces[Call.Pieces.front()];
  const std::vector<const RawToken *> Words = Shape.tokensOf(Call);
  for (const RawToken *W : llvm::drop_begin(Words))
    if (W->isName() && !Shape.Declarations.contains(W->Text) &&
        !Shape.isMacro(W->Text))
      Call.Declares.Names.push_back(W->Text);
  const Group &G = Code.Groups[Code.Branches[First.Branch].Group];
  for (int At = G.Directives.front(); At < G.Directives.back(); ++At)
    if (const Piece &Other = Code.Pieces[At]; Other[0] == First[0] &&
                                              Code.isActive(Other.Branch) &&
                                              Shape.ItemOf[At] != Nowhere)
      llvm::append_range(Call.Declares.Names,
                         Shape.Items[Shape.ItemOf[At]].Declares.Names);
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
    if (I.Kind == Kind && !isMember(Shape, I)) {
      for (const StringRef Name : I.Declares.Names)
        Shape.Declarations[Name].push_back(Index);
      if (I.Declares.IsClass)
        Shape.ScopesWithTypes.insert(I.Scope);
    }
}

} // namespace

Outline::Outline(const TranslationUnit &Unit,
                 ArrayRef<Placeholder> Placeholders)
    : Code(Unit, Placeholders) {
  cutIntoItems(*this);
  for (Item &I : Items) {
    if (I.Kind == Item::Declaration)
      classify(*this, I);
    findUses(*this, I);
  }
  for (const Item &I : Items)
    hideMembers(*this, I);
  addParsedNames(*this, *Unit.context().getTranslationUnitDecl());
  addPastedUses(*this);
  enterNames(*this, Item::Declaration);
  for (Item &I : Items) {
    if (I.Kind != Item::MacroCall || isMember(*this, I))
      continue;
    const Piece &First = Code.Pieces[I.Pieces.front()];
    if (!Code.isActive(First.Branch))
      guessNames(*this, I);
    setSides(*this, I, expansions(First[0]));
  }
  enterNames(*this, Item::MacroCall);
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
