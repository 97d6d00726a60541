// Reads the names and the sides of an item from its declarations in the AST.

#include "pragmas/extract/Outline.h"
#include "pragmas/parse/Libraries.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>

namespace pragmatune {

using namespace clang;

namespace {

struct Sides {
  bool OnDevice = true, OnHost = true;
};

Sides sidesOf(const FunctionDecl &Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  if (Function.isConstexpr() || Function.isDefaulted() ||
      Function.isDeleted() || isa<CXXDeductionGuideDecl>(Function) ||
      (Method && Method->isVirtualAsWritten()))
    return {};
  const bool OnDevice =
      Function.hasAttr<CUDADeviceAttr>() || Function.hasAttr<CUDAGlobalAttr>();
  return {OnDevice, !OnDevice || Function.hasAttr<CUDAHostAttr>()};
}

/// Device code may read a host constant, unless that is of a type such as
/// `std::string`.
Sides sidesOf(const VarDecl &Variable) {
  const ASTContext &Context = Variable.getASTContext();
  if (Variable.isStaticDataMember() ||
      (Context.getBaseElementType(Variable.getType().getNonReferenceType())
           .isConstQualified() &&
       !Variable.getType().isDestructedType()) ||
      Variable.isConstexpr())
    return {};
  const bool OnDevice = Variable.hasAttr<CUDADeviceAttr>() ||
                        Variable.hasAttr<CUDAConstantAttr>() ||
                        Variable.hasAttr<CUDASharedAttr>();
  return {OnDevice, !OnDevice};
}

Sides sidesOf(const Decl &D) {
  if (!D.getLangOpts().CUDA)
    return {};
  if (const auto *Function = dyn_cast<FunctionDecl>(&D))
    return sidesOf(*Function);
  const auto *Variable = dyn_cast<VarDecl>(&D);
  return Variable ? sidesOf(*Variable) : Sides();
}

void addName(Item &I, DeclarationName Name) {
  if (const TemplateDecl *Guided = Name.getCXXDeductionGuideTemplate())
    Name = Guided->getDeclName();
  if (const IdentifierInfo *Word = Name.getAsIdentifierInfo();
      Word && !llvm::is_contained(I.Declares.Names, Word->getName()))
    I.Declares.Names.push_back(Word->getName());
}

void addFunction(const Stream &Code, Item &I, const FunctionDecl &Function) {
  Declarator &H = I.Declares;
  H.IsFunction = true;
  H.HasBody |= Function.doesThisDeclarationHaveABody();
  if (!isa<CXXMethodDecl>(Function) || !Function.isOutOfLine())
    H.IsOperator |= Function.isOverloadedOperator() ||
                    Function.getLiteralIdentifier() ||
                    isa<CXXConversionDecl>(Function);
  I.IsKernel |= Function.hasAttr<CUDAGlobalAttr>() ||
                Function.hasAttr<DeviceKernelAttr>();
  if (Function.isConstexprSpecified())
    H.Specifiers.emplace_back("constexpr");
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(Function))
    addName(I, cast<CXXRecordDecl>(Function.getParent())->getDeclName());
  const SourceRange List = Function.getParametersSourceRange();
  if (I.Kind == Item::MacroCall || List.isInvalid())
    return;
  // A template's parameter hides any type of the same name.
  const TemplateParameterList *Own = Function.getDescribedTemplateParams();
  const auto IsOwn = [&](StringRef Name) {
    return Own && llvm::any_of(*Own, [&](const NamedDecl *D) {
             return D->getName() == Name;
           });
  };
  for (int At = Code.pieceAt(List.getBegin()),
           Last = Code.pieceAt(List.getEnd());
       At != Nowhere && At <= Last; ++At)
    if (const Piece &P = Code.Pieces[At];
        P.Words[0].isName() && !isListed(Code.Pieces[At + 1][0], ", ) ::") &&
        !IsOwn(P[0]))
      H.Parameters.push_back(P[0]);
}

/// A member that is defined outside its class goes with the class.
void addNames(const Outline &Shape, Item &I, const NamedDecl &D) {
  const DeclContext *Home = D.getDeclContext();
  const bool IsOutside = !Shape.isMember(I) && D.isOutOfLine();
  if (const auto *Class = dyn_cast<RecordDecl>(Home); Class && IsOutside)
    return addName(I, Class->getDeclName());
  addName(I, D.getDeclName());
  if (const auto *Enum = dyn_cast<EnumDecl>(&D); Enum && !Enum->isScoped())
    for (const EnumConstantDecl *Enumerator : Enum->enumerators())
      addName(I, Enumerator->getDeclName());
  while (Home->isInlineNamespace())
    Home = Home->getParent();
  if (const auto *Namespace = dyn_cast<NamespaceDecl>(Home);
      Namespace && IsOutside && I.Declares.Qualifier.empty()) {
    I.Declares.Qualifier = Namespace->getName();
    I.Declares.ExtendsStd = Namespace->isStdNamespace();
    I.Scope += Namespace->getName().str() + "::";
  }
}

} // namespace

void addParsedFacts(const Outline &Shape, Item &I) {
  for (const Decl *D : I.Parsed->Decls) {
    const Sides Own = sidesOf(*D);
    I.OnDevice |= Own.OnDevice;
    I.OnHost |= Own.OnHost;
    I.Declares.IsClass |= isa<RecordDecl>(D);
    I.IsType |= isa<TypeDecl, UsingDecl, NamespaceAliasDecl, ConceptDecl>(D);
    if (const auto *Function = dyn_cast<FunctionDecl>(D))
      addFunction(Shape.Code, I, *Function);
    if (const auto *Named = dyn_cast<NamedDecl>(D))
      addNames(Shape, I, *Named);
  }
}

} // namespace pragmatune
