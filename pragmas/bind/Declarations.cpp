#include "pragmas/bind/Declarations.h"

#include "pragmas/bind/Branches.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace pragmatune {
namespace {

bool opensScope(const Decl &D) {
  if (const auto *Enum = dyn_cast<EnumDecl>(&D))
    return Enum->isScoped();
  return isa<FunctionDecl, RecordDecl, RedeclarableTemplateDecl>(D);
}

std::string qualifiedName(const NamedDecl &D) {
  std::string Name = D.getNameAsString();
  for (const DeclContext *C = D.getDeclContext(); C; C = C->getParent())
    if (const auto *Outer = dyn_cast<NamedDecl>(C);
        Outer && Outer->getIdentifier() && !C->isTransparentContext())
      Name = Outer->getNameAsString() + "::" + Name;
  return Name;
}

} // namespace

bool isKernel(const NamedDecl &D) {
  const auto *Function = dyn_cast<FunctionDecl>(&D);
  return Function && !Function->isFunctionTemplateSpecialization() &&
         (D.hasAttr<CUDAGlobalAttr>() || D.hasAttr<DeviceKernelAttr>()) &&
         Function->isThisDeclarationADefinition();
}

bool isConstant(const NamedDecl &D) {
  const auto *Variable = dyn_cast<VarDecl>(&D);
  if (!Variable)
    return isa<EnumConstantDecl>(D);
  return !isa<ParmVarDecl>(D) && Variable->hasInit() &&
         Variable->getType().isConstant(D.getASTContext());
}

class Declarations::Collector : public DynamicRecursiveASTVisitor {
public:
  explicit Collector(Declarations &Index) : Index(Index) {}

  bool TraverseDecl(Decl *D) override {
    if (!D || (!isa<TranslationUnitDecl>(D) &&
               !isUserCode(D->getLocation(), Index.Sources)))
      return true;
    // A pattern has the scope of its template.
    if (!D->getDescribedTemplate() || isa<TemplateDecl>(D))
      add(isa<RedeclarableTemplateDecl>(D)
              ? cast<TemplateDecl>(D)->getTemplatedDecl()
              : D);
    const llvm::SaveAndRestore Inner(Scope, opensScope(*D) ? D->getSourceRange()
                                                           : Scope);
    return DynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool TraverseCompoundStmt(CompoundStmt *Block) override {
    const llvm::SaveAndRestore Inner(Scope, Block->getSourceRange());
    return DynamicRecursiveASTVisitor::TraverseCompoundStmt(Block);
  }

  bool VisitDeclRefExpr(DeclRefExpr *Use) override {
    if (Use->hasExplicitTemplateArgs())
      Index.TemplateUses.push_back(Use);
    return true;
  }

  bool VisitIfStmt(IfStmt *If) override {
    if (If->isConstexpr())
      Index.ConstexprIfs.push_back(If);
    return true;
  }

private:
  void add(const Decl *D) {
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(D))
      return Index.Namespaces.push_back(Namespace);
    if (const auto *Function = dyn_cast<FunctionDecl>(D);
        Function && !D->isImplicit())
      Index.Functions.push_back(Function);
    const auto *Named = dyn_cast<NamedDecl>(D);
    if (!Named || !Named->getIdentifier() || D->isImplicit() ||
        isa<FieldDecl>(D))
      return;
    Index.ByName[Named->getNameAsString()].push_back(Index.InOrder.size());
    Index.InOrder.push_back(
        {Named, Index.Sources.getExpansionLoc(D->getLocation()),
         Index.Sources.getExpansionRange(Scope).getAsRange(),
         qualifiedName(*Named)});
  }

  Declarations &Index;
  SourceRange Scope;
};

Declarations::Declarations(ASTContext &Context)
    : Sources(Context.getSourceManager()) {
  Collector(*this).TraverseDecl(Context.getTranslationUnitDecl());
}

std::vector<const Declaration *> Declarations::named(const std::string &Name,
                                                     Filter Wanted) const {
  std::vector<const Declaration *> Found;
  if (const auto Same = ByName.find(bareName(Name)); Same != ByName.end())
    for (const std::size_t I : Same->second)
      if ((Name.size() == Same->first.size() ||
           abbreviates(Name, InOrder[I].QualifiedName)) &&
          (!Wanted || Wanted(*InOrder[I].Node)))
        Found.push_back(&InOrder[I]);
  return Found;
}

bool Declarations::inScope(const Declaration &D,
                           SourceLocation Location) const {
  const auto Holds = [&](SourceRange Range) {
    return Range.isValid() &&
           Sources.isPointWithin(Location, Range.getBegin(), Range.getEnd());
  };
  if (D.Scope.isValid())
    return Holds(D.Scope);
  const DeclContext *Home =
      D.Node->getDeclContext()->getEnclosingNamespaceContext();
  while (isa<NamespaceDecl>(Home) &&
         (cast<NamespaceDecl>(Home)->isAnonymousNamespace() ||
          Home->isInlineNamespace()))
    Home = Home->getParent()->getEnclosingNamespaceContext();
  return Home->isTranslationUnit() ||
         llvm::any_of(Namespaces, [&](const NamespaceDecl *Part) {
           return Part->Equals(Home) && Holds(Part->getSourceRange());
         });
}

const Declaration *Declarations::visible(const std::string &Name,
                                         SourceLocation Location,
                                         Filter Wanted) const {
  Location = Sources.getExpansionLoc(Location);
  const Declaration *Found = nullptr;
  for (const Declaration *D : named(Name, Wanted))
    if (!Sources.isBeforeInTranslationUnit(Location, D->Location) &&
        (Name != bareName(Name) || inScope(*D, Location)))
      Found = D;
  return Found;
}

const Declaration *Declarations::next(const std::string &Name,
                                      SourceLocation Location,
                                      Filter Wanted) const {
  for (const Declaration *D : named(Name, Wanted))
    if (Sources.isBeforeInTranslationUnit(Location, D->Location))
      return D;
  return nullptr;
}

const Declaration *Declarations::nearest(const std::string &Name,
                                         SourceLocation Location,
                                         Filter Wanted) const {
  if (const Declaration *Seen = visible(Name, Location, Wanted))
    return Seen;
  const auto Closest = [&](Filter Among) {
    const std::vector<const Declaration *> All = named(Name, Among);
    const Declaration *After = next(Name, Location, Among);
    return After || All.empty() ? After : All.back();
  };
  const Declaration *Global = Closest([&](const NamedDecl &D) {
    return !D.getParentFunctionOrMethod() && (!Wanted || Wanted(D));
  });
  return Global ? Global : Closest(Wanted);
}

std::vector<const Declaration *> Declarations::all(Filter Wanted) const {
  std::vector<const Declaration *> Found;
  for (const Declaration &D : InOrder)
    if (Wanted(*D.Node))
      Found.push_back(&D);
  return Found;
}

std::vector<std::string> Declarations::names(Filter Wanted) const {
  std::vector<std::string> Names;
  for (const Declaration *D : all(Wanted))
    Names.push_back(D->Node->getNameAsString());
  return Names;
}

} // namespace pragmatune
