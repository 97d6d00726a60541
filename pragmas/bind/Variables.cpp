#include "pragmas/bind/Variables.h"

#include "pragmas/bind/Binding.h"
#include "pragmas/parse/Libraries.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>

using namespace clang;

namespace pragmatune {
namespace {

class UserCodeVisitor : public DynamicRecursiveASTVisitor {
public:
  explicit UserCodeVisitor(const Snapshot &Parse) : Parse(Parse) {}

  void run() { TraverseDecl(Parse.context().getTranslationUnitDecl()); }

  bool TraverseDecl(Decl *D) override {
    return !D ||
           (!isa<TranslationUnitDecl>(D) && !Parse.isUsers(D->getLocation())) ||
           DynamicRecursiveASTVisitor::TraverseDecl(D);
  }

private:
  const Snapshot &Parse;
};

/// Code that only reads a variable converts it to a value or to `const` first.
class ChangeFinder : public UserCodeVisitor {
public:
  ChangeFinder(const Snapshot &Parse, const VarDecl &Variable)
      : UserCodeVisitor(Parse), Variable(Variable) {}

  bool VisitBinaryOperator(BinaryOperator *E) override {
    return !E->isAssignmentOp() || note(E->getLHS());
  }
  bool VisitUnaryOperator(UnaryOperator *E) override {
    return (!E->isIncrementDecrementOp() && E->getOpcode() != UO_AddrOf) ||
           note(E->getSubExpr());
  }
  bool VisitCallExpr(CallExpr *E) override {
    return E->isInstantiationDependent() ||
           llvm::all_of(E->arguments(), [&](auto *A) { return note(A); });
  }
  bool VisitCXXConstructExpr(CXXConstructExpr *E) override {
    return llvm::all_of(E->arguments(), [&](auto *A) { return note(A); });
  }
  bool VisitVarDecl(VarDecl *D) override {
    return !D->getType()->isReferenceType() || isa<ParmVarDecl>(D) ||
           !D->getInit() || note(D->getInit());
  }

  SourceLocation Found;

private:
  /// Returns false, which ends the walk, if E is the variable itself.
  bool note(const clang::Expr *E) {
    const auto *Use = dyn_cast<DeclRefExpr>(E->IgnoreParens());
    if (Use && defaultOwner(*Use->getDecl()).getCanonicalDecl() ==
                   Variable.getCanonicalDecl())
      Found = Use->getLocation();
    return Found.isInvalid();
  }

  const VarDecl &Variable;
};

class ArgumentFinder : public UserCodeVisitor {
public:
  ArgumentFinder(const Snapshot &Parse, const ParmVarDecl &Parameter)
      : UserCodeVisitor(Parse), Parameter(Parameter) {}

  bool VisitCallExpr(CallExpr *E) override {
    const FunctionDecl *Callee = E->getDirectCallee();
    if (Callee && Callee->getTemplateInstantiationPattern())
      Callee = Callee->getTemplateInstantiationPattern();
    const unsigned Index = Parameter.getFunctionScopeIndex();
    if (Callee && Index < std::min(Callee->getNumParams(), E->getNumArgs()) &&
        &defaultOwner(*Callee->getParamDecl(Index)) == &Parameter &&
        !E->getArg(Index)->isDefaultArgument())
      Found.push_back(E->getArg(Index)->getBeginLoc());
    return true;
  }

  std::vector<SourceLocation> Found;

private:
  const ParmVarDecl &Parameter;
};

/// The AST lacks the branches that the parse skipped, and statements that use
/// what a missing header declares.
SourceLocation findChangeInText(const Snapshot &Parse,
                                const VarDecl &Variable) {
  const auto *Function =
      dyn_cast_or_null<FunctionDecl>(Variable.getParentFunctionOrMethod());
  if (!Function || !Function->getBody())
    return {};
  const Tokens Body = Parse.lex(Function->getBody()->getSourceRange());
  for (std::size_t I = 2; I + 1 < Body.size(); ++I) {
    if (Body[I] != Variable.getName() ||
        Body[I].Location == Variable.getLocation() || Body[I - 1] == "." ||
        Body[I - 1] == "->")
      continue;
    const Declaration *Meant =
        Parse.declarations().visible(Body[I].Text, Body[I].Location);
    const std::string &Next = Body[I + 1].Text;
    const bool Assigns = Next.ends_with('=') && !isListed(Next, "== != <= >=");
    if (Meant && &defaultOwner(*Meant->Node) == &Variable &&
        Meant->Location != Body[I].Location &&
        (Assigns || isListed(Next, "++ --") ||
         isListed(Body[I - 1].Text, "++ --") ||
         (Body[I - 1] == "&" && isListed(Body[I - 2].Text, "( , ="))))
      return Body[I].Location;
  }
  return {};
}

} // namespace

bool startsConstant(const NamedDecl &D) {
  const auto *Variable = dyn_cast<VarDecl>(&D);
  if (!Variable || isConstant(D) || &defaultOwner(D) != &D ||
      !(Variable->getType()->isArithmeticType() ||
        Variable->getType()->isEnumeralType()) ||
      Variable->getType().isVolatileQualified() ||
      D.hasAttr<CUDADeviceAttr>() || D.hasAttr<CUDAConstantAttr>() ||
      D.hasAttr<CUDASharedAttr>())
    return false;
  const clang::Expr *Init = Variable->getInit();
  return Init && !Init->containsErrors() &&
         (Init->isValueDependent() || Init->isEvaluatable(D.getASTContext()));
}

SourceLocation findChange(const Snapshot &Parse, const VarDecl &Variable) {
  ChangeFinder Finder(Parse, Variable);
  Finder.run();
  return Finder.Found.isValid() ? Finder.Found
                                : findChangeInText(Parse, Variable);
}

std::vector<SourceLocation>
findExplicitArguments(const Snapshot &Parse, const ParmVarDecl &Parameter) {
  ArgumentFinder Finder(Parse, Parameter);
  Finder.run();
  return Finder.Found;
}

} // namespace pragmatune
