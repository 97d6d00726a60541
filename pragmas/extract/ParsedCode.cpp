#include "pragmas/extract/ParsedCode.h"

#include "pragmas/parse/Libraries.h"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>

namespace pragmatune {

using namespace clang;

namespace {

/// Returns whether D stands in the source as a declaration of its own.
bool isWritten(const Decl &D) {
  if (const auto *Class = dyn_cast<CXXRecordDecl>(&D);
      Class && isTemplateInstantiation(Class->getTemplateSpecializationKind()))
    return false;
  if (const auto *Variable = dyn_cast<VarDecl>(&D);
      Variable &&
      isTemplateInstantiation(Variable->getTemplateSpecializationKind()))
    return false;
  const auto *Tag = dyn_cast<TagDecl>(&D);
  return !D.isImplicit() && !isa<EmptyDecl>(D) &&
         (!Tag || Tag->isThisDeclarationADefinition() || Tag->isFreeStanding());
}

/// Returns the declaration behind a `friend` or a `template<...>`.
const Decl &innermost(const Decl &D) {
  const Decl *Inner = nullptr;
  if (const auto *Friend = dyn_cast<FriendDecl>(&D))
    Inner = Friend->getFriendDecl();
  else if (const auto *Template = dyn_cast<TemplateDecl>(&D))
    Inner = Template->getTemplatedDecl();
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the AST owns it.
  return Inner ? innermost(*Inner) : D;
}

class ExtentFinder {
public:
  ExtentFinder(const Stream &Code, ParsedCode &Result)
      : Code(Code), Sources(Code.Unit.sources()), Result(Result) {}

  void add(const DeclContext &Context) {
    std::vector<Candidate> Found;
    for (const Decl *D : Context.decls()) {
      if (Code.pieceAt(D->getLocation()) == Nowhere || !isWritten(*D))
        continue;
      if (isa<NamespaceDecl, LinkageSpecDecl>(D))
        add(*cast<DeclContext>(D));
      else
        Found.push_back(candidateOf(*D));
    }
    llvm::stable_sort(Found, [](const Candidate &A, const Candidate &B) {
      return A.Extent.First < B.Extent.First;
    });
    for (auto Next = Found.begin(); Next != Found.end();) {
      Candidate Whole = *Next++;
      for (; Next != Found.end() && Next->Extent.First <= Whole.Extent.Last;
           ++Next)
        Whole.merge(*Next);
      if (!isSound(Whole))
        continue;
      if (Whole.Class) {
        Whole.Extent.ClassBrace = Code.pieceAt(Whole.Body.getBegin());
        add(*Whole.Class);
      }
      Result.Declarations[Whole.Extent.First] = std::move(Whole.Extent);
    }
  }

private:
  struct Candidate {
    ParsedDeclaration Extent;
    /// The braces of a function or a class, whose errors leave its extent sure.
    SourceRange Body;
    /// Null where a macro makes one of its braces.
    const RecordDecl *Class = nullptr;
    bool IsValid = true;

    void merge(const Candidate &Other) {
      Extent.Last = std::max(Extent.Last, Other.Extent.Last);
      llvm::append_range(Extent.Decls, Other.Extent.Decls);
      IsValid &= Other.IsValid;
      if (Body.isInvalid())
        std::tie(Body, Class) = std::tie(Other.Body, Other.Class);
    }
  };

  int lastPieceOf(SourceLocation Location) const {
    return Code.pieceAt(Sources.getExpansionRange(Location).getEnd());
  }

  SourceLocation semicolonAfter(SourceLocation Location) const {
    const std::vector<SourceLocation> &All = Code.Unit.semicolons();
    const auto Next = llvm::partition_point(All, [&](SourceLocation Semicolon) {
      return Sources.isBeforeInTranslationUnit(Semicolon, Location);
    });
    return Next == All.end() ? SourceLocation() : *Next;
  }

  Candidate candidateOf(const Decl &Outer) const {
    const Decl &D = innermost(Outer);
    Candidate Found{.Extent = {.Decls = {&D}}};
    const auto *Function = dyn_cast<FunctionDecl>(&D);
    const auto *Class = dyn_cast<RecordDecl>(&D);
    const bool HasBody = Function && !Function->isDefaulted() &&
                         Function->doesThisDeclarationHaveABody() &&
                         Function->getBody();
    if (HasBody)
      Found.Body = Function->getBody()->getSourceRange();
    if (Class && Class->getBraceRange().isValid()) {
      Found.Body = Class->getBraceRange();
      if (Found.Body.getBegin().isFileID() && Found.Body.getEnd().isFileID())
        Found.Class = Class;
    }
    const SourceLocation End =
        Found.Body.isValid() ? Found.Body.getEnd() : Outer.getEndLoc();
    Found.Extent.First = std::min(Code.pieceAt(Outer.getBeginLoc()),
                                  Code.pieceAt(D.getBeginLoc()));
    if (End.isValid())
      Found.Extent.Last = lastPieceOf(
          HasBody || isa<AccessSpecDecl>(D) ? End : semicolonAfter(End));
    Found.IsValid = Found.Extent.First != Nowhere &&
                    Found.Extent.Last >= Found.Extent.First &&
                    (!D.isInvalidDecl() || Found.Body.isValid());
    return Found;
  }

  /// After an error Clang skips tokens, and may drop a specifier.
  bool isSound(const Candidate &Found) const {
    if (!Found.IsValid)
      return false;
    int Start = Found.Extent.First;
    while (Start > 0 && Code.Pieces[Start - 1].Kind == Piece::Token &&
           !isListed(Code.Pieces[Start - 1][0], "; { } :"))
      --Start;
    if (Found.Body.isInvalid())
      return !Result.hasError(Start, Found.Extent.Last);
    return !Result.hasError(Start, Code.pieceAt(Found.Body.getBegin()) - 1) &&
           !Result.hasError(lastPieceOf(Found.Body.getEnd()) + 1,
                            Found.Extent.Last);
  }

  const Stream &Code;
  const SourceManager &Sources;
  ParsedCode &Result;
};

bool isLocal(const NamedDecl &D) {
  return D.isTemplateParameter() || isa<ParmVarDecl>(D) ||
         (D.getParentFunctionOrMethod() && !D.isLocalExternDecl() &&
          isa<VarDecl, BindingDecl, TypedefNameDecl, EnumConstantDecl>(D));
}

bool isDataMember(const NamedDecl &D) {
  return D.getDeclContext()->getRedeclContext()->isRecord() &&
         isa<FieldDecl, VarDecl, EnumConstantDecl, TypedefNameDecl>(D);
}

class NameFinder : public DynamicRecursiveASTVisitor {
public:
  NameFinder(const Stream &Code, ParsedCode &Result)
      : Code(Code), Result(Result) {}

  bool TraverseDecl(Decl *D) override {
    if (D && !isa<TranslationUnitDecl>(D) && D->getLocation().isValid() &&
        Code.pieceAt(D->getLocation()) == Nowhere)
      return true;
    return DynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool VisitNamedDecl(NamedDecl *D) override {
    if (isLocal(*D))
      Result.DeclaresLocal.insert(pieceNaming(*D, D->getLocation()));
    addUse(*D, D->getLocation());
    return true;
  }
  bool VisitDeclRefExpr(DeclRefExpr *Use) override {
    return addUse(*Use->getFoundDecl(), Use->getLocation());
  }
  bool VisitMemberExpr(MemberExpr *Use) override {
    return addUse(*Use->getMemberDecl(), Use->getMemberLoc());
  }
  bool
  VisitCXXDependentScopeMemberExpr(CXXDependentScopeMemberExpr *Use) override {
    addLocal(pieceNaming(Use->getMember(), Use->getMemberLoc()));
    return true;
  }
  bool VisitTypedefTypeLoc(TypedefTypeLoc Use) override {
    return addUse(*Use.getDecl(), Use.getNameLoc());
  }
  bool VisitTagTypeLoc(TagTypeLoc Use) override {
    return addUse(*Use.getDecl(), Use.getNameLoc());
  }
  bool VisitTemplateTypeParmTypeLoc(TemplateTypeParmTypeLoc Use) override {
    return !Use.getDecl() || addUse(*Use.getDecl(), Use.getNameLoc());
  }
  bool TraverseConstructorInitializer(CXXCtorInitializer *Member) override {
    if (Member->isMemberInitializer())
      addUse(*Member->getMember(), Member->getMemberLocation());
    return DynamicRecursiveASTVisitor::TraverseConstructorInitializer(Member);
  }

private:
  /// Returns the piece at Location, which may be in a macro's argument, if it
  /// is that name.
  int pieceNaming(DeclarationName Name, SourceLocation Location) const {
    const int At = Location.isValid() && Name.getAsIdentifierInfo()
                       ? Code.pieceAt(Code.Unit.sources().getFileLoc(Location))
                       : Nowhere;
    return At != Nowhere &&
                   Code.Pieces[At][0] == Name.getAsIdentifierInfo()->getName()
               ? At
               : Nowhere;
  }
  int pieceNaming(const NamedDecl &D, SourceLocation Location) const {
    return pieceNaming(D.getDeclName(), Location);
  }

  bool isSettled(int At) const {
    return At == Nowhere || Code.isSettled(Code.Pieces[At].Branch);
  }

  void addLocal(int At) {
    if (At != Nowhere && isSettled(At))
      Result.NamesLocal.insert(At);
  }

  bool addUse(const NamedDecl &D, SourceLocation Location) {
    const int Declared = Code.pieceAt(D.getLocation());
    if (isLocal(D) || isDataMember(D)) {
      if (isSettled(Declared))
        addLocal(pieceNaming(D, Location));
    } else if (const int At = Code.pieceAt(Location);
               At != Nowhere && Declared != Nowhere && At != Declared &&
               isWritten(D)) {
      Result.References.emplace_back(At, Declared);
    }
    return true;
  }

  const Stream &Code;
  ParsedCode &Result;
};

} // namespace

ParsedCode::ParsedCode(const Stream &Code) {
  for (const HeldError &Held : Code.Unit.heldErrors())
    Errors.push_back(Code.pieceAt(Held.front().getLocation()));
  llvm::sort(Errors);
  TranslationUnitDecl *Whole = Code.Unit.context().getTranslationUnitDecl();
  ExtentFinder(Code, *this).add(*Whole);
  NameFinder(Code, *this).TraverseDecl(Whole);
}

const ParsedDeclaration *ParsedCode::startingAt(int At) const {
  const auto Found = Declarations.find(At);
  return Found == Declarations.end() ? nullptr : &Found->second;
}

bool ParsedCode::hasError(int First, int Last) const {
  const auto Next = llvm::lower_bound(Errors, First);
  return Next != Errors.end() && *Next <= Last;
}

} // namespace pragmatune
