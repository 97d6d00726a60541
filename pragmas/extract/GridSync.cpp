#include "pragmas/extract/GridSync.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>

namespace pragmatune {

using namespace clang;

namespace {

bool isGroup(QualType Type, const std::string &Name) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return Class &&
         Class->getQualifiedNameAsString() == "cooperative_groups::" + Name;
}

bool isGrid(const clang::Expr *E) {
  return isGroup(E->getType(), "grid_group");
}

class SyncFinder : public DynamicRecursiveASTVisitor {
public:
  explicit SyncFinder(const ASTContext &Context) : Context(Context) {
    ShouldVisitImplicitCode = true;
  }

  void follow(const Decl *D) {
    const FunctionDecl *Function = D ? D->getAsFunction() : nullptr;
    if (!Function || !Seen.insert(Function).second)
      return;
    const std::string Name = Function->getQualifiedNameAsString();
    WaitsForGrid |= Name == "cooperative_groups::grid_group::sync" ||
                    Name == "cooperative_groups::grid_group::barrier_arrive";
    WaitsForAnyGroup |= Name == "cooperative_groups::thread_group::sync";
    // The parse skips the bodies of a library's functions.
    if ((Name == "cooperative_groups::sync" ||
         Name == "cooperative_groups::synchronize") &&
        Function->getNumParams() == 1) {
      const QualType Group =
          Function->getParamDecl(0)->getType().getNonReferenceType();
      WaitsForGrid |= isGroup(Group, "grid_group");
      WaitsForAnyGroup |= isGroup(Group, "thread_group");
    }
    // An instantiation has no body if it calls what only a toolkit declares.
    const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern();
    TraverseStmt(Function->getBody() || !Pattern ? Function->getBody()
                                                 : Pattern->getBody());
  }

  bool TraverseIfStmt(IfStmt *If) override {
    bool Holds = false;
    if (!If->getCond() || If->getCond()->isValueDependent() || If->getInit() ||
        !If->getCond()->EvaluateAsBooleanCondition(Holds, Context))
      return DynamicRecursiveASTVisitor::TraverseIfStmt(If);
    return TraverseStmt(Holds ? If->getThen() : If->getElse());
  }

  bool VisitCallExpr(CallExpr *Call) override {
    if (const auto *Name = dyn_cast<OverloadExpr>(Call->getCallee())) {
      WaitsForGrid |= llvm::any_of(Call->arguments(), isGrid);
      for (const NamedDecl *Candidate : Name->decls())
        follow(Candidate);
    }
    follow(Call->getCalleeDecl());
    return true;
  }

  bool VisitCXXConstructExpr(CXXConstructExpr *Construction) override {
    follow(Construction->getConstructor());
    return true;
  }

  bool VisitImplicitCastExpr(ImplicitCastExpr *Cast) override {
    PassesGridAsAnyGroup |=
        Cast->getCastKind() == CK_DerivedToBase && isGrid(Cast->getSubExpr());
    return true;
  }

  bool result() const {
    return WaitsForGrid || (WaitsForAnyGroup && PassesGridAsAnyGroup);
  }

private:
  const ASTContext &Context;
  llvm::DenseSet<const FunctionDecl *> Seen;
  bool WaitsForGrid = false, WaitsForAnyGroup = false;
  bool PassesGridAsAnyGroup = false;
};

} // namespace

bool synchronizesGrid(const FunctionDecl &Kernel) {
  SyncFinder Finder(Kernel.getASTContext());
  Finder.follow(&Kernel);
  return Finder.result();
}

} // namespace pragmatune
