#include "pragmas/lower/Stores.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/Stmt.h>

#include <set>

using namespace clang;

namespace pragmatune {
namespace {

/// Walks a function in the order of its source, and follows one buffer.
class StoreFinder {
public:
  bool Stores = false;
  /// The code uses what an atomic operation on the buffer returns.
  bool Synchronizes = false;

  void follow(const FunctionDecl &Declared, unsigned Parameter) {
    const FunctionDecl *Function = Declared.getDefinition();
    if (!Function || !Function->getBody())
      Function = Declared.getTemplateInstantiationPattern();
    if (!Function || Parameter >= Function->getNumParams() ||
        !Followed.insert(Function->getParamDecl(Parameter)).second)
      return;
    Context = &Function->getASTContext();
    Aliases.insert(Function->getParamDecl(Parameter));
    walk(Function->getBody(), false);
  }

private:
  /// Whether E is a pointer into the buffer.
  bool pointsInside(const clang::Expr *E) const {
    E = E->IgnoreParenCasts();
    if (E->getType()->isArrayType())
      return isInside(E);
    if (const auto *Name = dyn_cast<DeclRefExpr>(E))
      return E->getType()->isPointerType() && Aliases.contains(Name->getDecl());
    if (const auto *Choice = dyn_cast<ConditionalOperator>(E))
      return pointsInside(Choice->getTrueExpr()) ||
             pointsInside(Choice->getFalseExpr());
    if (const auto *Sum = dyn_cast<BinaryOperator>(E))
      return Sum->isAdditiveOp() && E->getType()->isPointerType() &&
             (pointsInside(Sum->getLHS()) || pointsInside(Sum->getRHS()));
    if (const auto *Unary = dyn_cast<UnaryOperator>(E))
      return Unary->getOpcode() == UO_AddrOf
                 ? isInside(Unary->getSubExpr())
                 : Unary->isIncrementDecrementOp() &&
                       pointsInside(Unary->getSubExpr());
    return false;
  }

  /// Whether E is an element of the buffer, or a part of one.
  bool isInside(const clang::Expr *E) const {
    E = E->IgnoreParenCasts();
    if (const auto *Name = dyn_cast<DeclRefExpr>(E))
      return Name->getDecl()->getType()->isReferenceType() &&
             Aliases.contains(Name->getDecl());
    if (const auto *Index = dyn_cast<ArraySubscriptExpr>(E))
      return pointsInside(Index->getBase());
    if (const auto *Unary = dyn_cast<UnaryOperator>(E))
      return Unary->getOpcode() == UO_Deref &&
             pointsInside(Unary->getSubExpr());
    if (const auto *Part = dyn_cast<MemberExpr>(E))
      return Part->isArrow() ? pointsInside(Part->getBase())
                             : isInside(Part->getBase());
    if (const auto *Lanes = dyn_cast<ExtVectorElementExpr>(E))
      return isInside(Lanes->getBase()) || pointsInside(Lanes->getBase());
    return false;
  }

  bool leadsInside(const ValueDecl &Variable, const clang::Expr *From) const {
    return Variable.getType()->isReferenceType() ? isInside(From)
                                                 : pointsInside(From);
  }

  void bind(const ValueDecl &Variable, const clang::Expr *From) {
    if (leadsInside(Variable, From))
      Aliases.insert(&Variable);
    else
      Aliases.erase(&Variable);
  }

  void visitAssignment(const BinaryOperator &Assignment) {
    Stores |= isInside(Assignment.getLHS());
    const auto *Name =
        dyn_cast<DeclRefExpr>(Assignment.getLHS()->IgnoreParens());
    if (Name && Assignment.getOpcode() == BO_Assign &&
        Name->getDecl()->getType()->isPointerType())
      bind(*Name->getDecl(), Assignment.getRHS());
  }

  /// The bodies of built-in functions are not parsed, so they go by name.
  void visitBuiltIn(const CallExpr &Call, const std::string &Name, bool Used) {
    const StringRef Word(Name);
    if (Word.contains_insensitive("store") || Word.starts_with("__st")) {
      Stores |= llvm::any_of(Call.arguments(), [&](const clang::Expr *Given) {
        return pointsInside(Given);
      });
    } else if (Call.getNumArgs() > 0 && pointsInside(Call.getArg(0))) {
      const bool IsAtomic = Word.contains_insensitive("atom");
      Synchronizes |= IsAtomic && Used;
      Stores |= (IsAtomic && !Word.contains("load")) ||
                Word.contains("memcpy") || Word.contains("memset") ||
                Word.starts_with("async_work_group");
    }
  }

  void visitCall(const CallExpr &Call, bool Used) {
    const auto *Operator = dyn_cast<CXXOperatorCallExpr>(&Call);
    if (Operator && Operator->isAssignmentOp())
      Stores |= isInside(Call.getArg(0));
    const FunctionDecl *Callee = Call.getDirectCallee();
    if (!Callee)
      return;
    if (!Callee->hasBody())
      return visitBuiltIn(Call, Callee->getNameAsString(), Used);
    // An operator that is a method gets its object as the first argument.
    const unsigned Skipped = Operator && isa<CXXMethodDecl>(Callee);
    for (unsigned I = 0;
         I < Callee->getNumParams() && I + Skipped < Call.getNumArgs(); ++I)
      if (leadsInside(*Callee->getParamDecl(I), Call.getArg(I + Skipped)))
        follow(*Callee, I);
  }

  /// Used is whether the code goes on to use the value of S.
  void walk(const Stmt *S, bool Used) {
    if (!S)
      return;
    if (const auto *If = dyn_cast<IfStmt>(S)) {
      bool Taken = false;
      const clang::Expr *Condition = If->getCond();
      const bool Fixed = Condition && !Condition->isValueDependent() &&
                         Condition->EvaluateAsBooleanCondition(Taken, *Context);
      walk(Condition, true);
      walk(!Fixed || Taken ? If->getThen() : nullptr, false);
      walk(!Fixed || !Taken ? If->getElse() : nullptr, false);
      return;
    }
    for (const Stmt *Child : S->children())
      walk(Child, isa<clang::Expr, DeclStmt, ReturnStmt>(S));
    if (const auto *Declared = dyn_cast<DeclStmt>(S)) {
      for (const Decl *D : Declared->decls())
        if (const auto *Local = dyn_cast<VarDecl>(D); Local && Local->getInit())
          bind(*Local, Local->getInit());
    } else if (const auto *Binary = dyn_cast<BinaryOperator>(S)) {
      if (Binary->isAssignmentOp())
        visitAssignment(*Binary);
    } else if (const auto *Unary = dyn_cast<UnaryOperator>(S)) {
      Stores |=
          Unary->isIncrementDecrementOp() && isInside(Unary->getSubExpr());
    } else if (const auto *Call = dyn_cast<CallExpr>(S)) {
      visitCall(*Call, Used);
    }
  }

  const ASTContext *Context = nullptr;
  /// The pointers and references that now lead into the buffer.
  std::set<const ValueDecl *> Aliases;
  std::set<const ParmVarDecl *> Followed;
};

} // namespace

bool storesResults(const FunctionDecl &Kernel, unsigned Parameter) {
  const QualType Type = Kernel.getParamDecl(Parameter)->getType();
  if (!Type->isPointerType())
    return false;
  StoreFinder Finder;
  Finder.follow(Kernel, Parameter);
  return Finder.Stores &&
         !(Finder.Synchronizes && Type->getPointeeType()->isIntegerType());
}

} // namespace pragmatune
