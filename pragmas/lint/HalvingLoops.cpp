#include "pragmas/lint/HalvingLoops.h"

#include "pragmas/lower/Terms.h"

#include <clang/AST/ExprCXX.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace pragmatune {
namespace {

using Node = clang::Expr;

/// Returns the first statement in S, in order, that Matches accepts.
const Stmt *findIn(const Stmt *S,
                   llvm::function_ref<bool(const Stmt &)> Matches) {
  if (!S || Matches(*S))
    return S;
  for (const Stmt *Child : S->children())
    if (const Stmt *Found = findIn(Child, Matches))
      return Found;
  return nullptr;
}

const VarDecl *variableOf(const Node *E) {
  const auto *Name = dyn_cast<DeclRefExpr>(E->IgnoreParenCasts());
  return Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
}

bool isNumber(const Node *E, unsigned Number) {
  const auto *Literal = dyn_cast<IntegerLiteral>(E->IgnoreParenCasts());
  return Literal && Literal->getValue() == Number;
}

/// Returns the `x` of `x / 2`, `x >> 1`, `x /= 2` or `x >>= 1`, or else null.
const Node *halved(const Node *E) {
  const auto *Op = dyn_cast<BinaryOperator>(E->IgnoreParenCasts());
  if (!Op)
    return nullptr;
  const BinaryOperatorKind Kind = Op->getOpcode();
  const bool Divides = Kind == BO_Div || Kind == BO_DivAssign;
  const bool Shifts = Kind == BO_Shr || Kind == BO_ShrAssign;
  return (Divides || Shifts) && isNumber(Op->getRHS(), Divides ? 2 : 1)
             ? Op->getLHS()
             : nullptr;
}

/// Returns the variable that S assigns to or steps, or else null.
const VarDecl *changedBy(const Stmt &S) {
  if (const auto *Step = dyn_cast<UnaryOperator>(&S))
    return Step->isIncrementDecrementOp() ? variableOf(Step->getSubExpr())
                                          : nullptr;
  const auto *Op = dyn_cast<BinaryOperator>(&S);
  return Op && Op->isAssignmentOp() ? variableOf(Op->getLHS()) : nullptr;
}

/// Returns whether E is half of Stride, written out or through a variable.
bool isHalfOf(const Node *E, const VarDecl *Stride) {
  if (const VarDecl *Named = variableOf(E); Named && Named->getInit())
    E = Named->getInit();
  return halved(E) && variableOf(halved(E)) == Stride;
}

bool halvesAVariable(const Stmt &S) {
  const VarDecl *Changed = changedBy(S);
  const auto *Op = dyn_cast<BinaryOperator>(&S);
  return Changed && Op &&
         (Op->getOpcode() == BO_Assign ? isHalfOf(Op->getRHS(), Changed)
                                       : halved(Op) != nullptr);
}

bool testsForOdd(const Stmt &S) {
  const auto *Op = dyn_cast<BinaryOperator>(&S);
  return Op && ((Op->getOpcode() == BO_Rem && isNumber(Op->getRHS(), 2)) ||
                (Op->getOpcode() == BO_And && isNumber(Op->getRHS(), 1)));
}

/// Returns the first `i + s`, `i ^ s` or `f(x, s)` whose `s` is an offset.
const Stmt *findPairing(const Stmt *Body,
                        llvm::function_ref<bool(const Node *)> IsOffset) {
  return findIn(Body, [&](const Stmt &S) {
    if (const auto *Call = dyn_cast<CallExpr>(&S))
      return Call->getNumArgs() > 1 &&
             llvm::any_of(llvm::drop_begin(Call->arguments()), IsOffset);
    const auto *Op = dyn_cast<BinaryOperator>(&S);
    return Op && (Op->getOpcode() == BO_Add || Op->getOpcode() == BO_Xor) &&
           (IsOffset(Op->getLHS()) || IsOffset(Op->getRHS()));
  });
}

class LoopFinder {
public:
  LoopFinder(const ReviewedKernel &Kernel, const FunctionDecl &Function)
      : Kernel(Kernel), Parse(Kernel.parse()), Whole(Function.getBody()) {
    visit(Whole, Expr::literal(true));
  }

  std::vector<HalvingLoop> Found;

private:
  std::optional<Expr> conditionOf(const IfStmt &If) const {
    const std::optional<Expr> Taken =
        If.getCond() ? Kernel.lower(Parse.lex(If.getCond()->getSourceRange()),
                                    If.getBeginLoc())
                     : std::nullopt;
    return Taken ? std::optional(truth(*Taken)) : std::nullopt;
  }

  void visit(const Stmt *S, Expr When) {
    if (!S || !findIn(S, halvesAVariable))
      return;
    if (const auto *If = dyn_cast<IfStmt>(S)) {
      if (const std::optional<Expr> Taken = conditionOf(*If)) {
        visit(If->getThen(), both(When, *Taken));
        return visit(If->getElse(), both(When, fold(Op::Not, {*Taken})));
      }
      if (If->isConstexpr())
        return;
    }
    if (const auto *For = dyn_cast<ForStmt>(S))
      addLoop(*S, For->getInit(),
              {For->getCond(), For->getBody(), For->getInc()}, When);
    else if (const auto *While = dyn_cast<WhileStmt>(S))
      addLoop(*S, nullptr, {While->getCond(), While->getBody(), nullptr}, When);
    else if (const auto *Do = dyn_cast<DoStmt>(S))
      addLoop(*S, nullptr, {nullptr, Do->getBody(), Do->getCond()}, When);
    for (const Stmt *Child : S->children()) {
      visit(Child, When);
      if (const auto *If = dyn_cast_or_null<IfStmt>(Child);
          If && findIn(If->getThen(), llvm::IsaPred<ReturnStmt>))
        if (const std::optional<Expr> Leaves = conditionOf(*If))
          When = both(When, fold(Op::Not, {*Leaves}));
    }
  }

  /// The parts of a loop, in the order in which they run.
  struct Turn {
    const Stmt *Before, *Body, *After;
  };

  void addLoop(const Stmt &Loop, const Stmt *Init, Turn Parts,
               const Expr &When) {
    const Stmt *Early = findIn(Parts.Before, halvesAVariable);
    const Stmt *Late = findIn(Parts.After, halvesAVariable);
    const Stmt *Halving = Early  ? Early
                          : Late ? Late
                                 : findIn(Parts.Body, halvesAVariable);
    if (!Halving || findIn(Parts.Body, testsForOdd))
      return;
    const VarDecl *Stride = changedBy(*Halving);
    const Node *Start = startOf(*Stride, Init, Loop);
    const std::optional<Expr> First = Start ? lower(Start) : std::nullopt;
    const Stmt *ByStride = findPairing(
        Parts.Body, [&](const Node *E) { return variableOf(E) == Stride; });
    const Stmt *ByHalf = findPairing(
        Parts.Body, [&](const Node *E) { return isHalfOf(E, Stride); });
    if (!First || (!ByStride && !ByHalf))
      return;
    const bool HalvesFirst =
        Early || ByHalf || findIn(Parts.Body, [&](const Stmt &S) {
                             return &S == Halving || &S == ByStride;
                           }) == Halving;
    const bool StartsAtHalf =
        (First->op() == Op::Divide || First->op() == Op::ShiftRight) &&
        isLiteral(First->operands()[1],
                  std::int64_t(First->op() == Op::Divide ? 2 : 1));
    if (HalvesFirst)
      Found.push_back({*First, Start->getSourceRange(), When});
    else if (StartsAtHalf)
      Found.push_back(
          {First->operands()[0],
           (halved(Start) ? halved(Start) : Start)->getSourceRange(), When});
  }

  /// Returns the value with which Stride enters Loop, if only one is possible.
  const Node *startOf(const VarDecl &Stride, const Stmt *Init,
                      const Stmt &Loop) const {
    const auto Changes = [&](const Stmt &S) { return changedBy(S) == &Stride; };
    if (const auto *Op =
            dyn_cast_or_null<BinaryOperator>(findIn(Init, Changes)))
      return Op->getOpcode() == BO_Assign ? Op->getRHS() : nullptr;
    const Stmt *Earlier =
        findIn(Whole, [&](const Stmt &S) { return &S == &Loop || Changes(S); });
    return Earlier == &Loop && !isa<ParmVarDecl>(Stride) ? Stride.getInit()
                                                         : nullptr;
  }

  /// Returns the block's extent if E reads one, as `blockDim.x` does.
  std::optional<Expr> blockExtent(const Node *E) const {
    for (const auto [Axis, Text] : llvm::enumerate(Kernel.launch().Block)) {
      const auto *Member = dyn_cast<MemberExpr>(E);
      const auto *Call = dyn_cast<CallExpr>(E);
      const VarDecl *Object = Member ? variableOf(Member->getBase()) : nullptr;
      const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
      if ((Object && Object->getName() == "blockDim" &&
           Member->getMemberDecl()->getName()[0] == "xyz"[Axis]) ||
          (Callee && Callee->getNameAsString() == "get_local_size" &&
           isNumber(Call->getArg(0), Axis)))
        return Expr::parse(Text);
    }
    return std::nullopt;
  }

  /// Macros have been expanded in E, so a tunable goes by where a token is
  /// from.
  std::optional<Expr> lower(const Node *E) const {
    E = E->IgnoreParenCasts();
    const SourceLocation At = E->getExprLoc();
    const SourceLocation Use = Parse.sources().getExpansionLoc(At);
    if (At.isMacroID())
      if (const BoundTunable *T = Kernel.Use.Clauses.File.macroTunable(
              Lexer::getImmediateMacroName(At, Parse.sources(),
                                           Parse.preprocessor().getLangOpts())
                  .str(),
              Use))
        return Expr::name(T->Param.Name);
    if (const auto *Literal = dyn_cast<IntegerLiteral>(E))
      return integer(Literal->getValue().getLimitedValue(INT64_MAX));
    if (const auto *Binary = dyn_cast<BinaryOperator>(E)) {
      static const std::map<BinaryOperatorKind, Op> Operators{
          {BO_Mul, Op::Multiply},
          {BO_Div, Op::Divide},
          {BO_Add, Op::Add},
          {BO_Sub, Op::Subtract},
          {BO_Shr, Op::ShiftRight}};
      const auto Same = Operators.find(Binary->getOpcode());
      const auto Left = lower(Binary->getLHS()),
                 Right = lower(Binary->getRHS());
      if (Same != Operators.end() && Left && Right)
        return fold(Same->second, {*Left, *Right});
    }
    if (std::optional<Expr> Extent = blockExtent(E))
      return Extent;
    const auto *Name = dyn_cast<DeclRefExpr>(E);
    if (std::optional<Expr> Written =
            Kernel.lower(Name && !Name->hasQualifier()
                             ? Tokens{{Token::Class::Identifier,
                                       Name->getDecl()->getNameAsString(), Use}}
                             : Parse.lex(E->getSourceRange()),
                         Use))
      return Written;
    const VarDecl *Variable = variableOf(E);
    if (!Variable || !Variable->isLocalVarDecl() || !Variable->getInit() ||
        Parse.sources().isBeforeInTranslationUnit(At, Variable->getEndLoc()) ||
        At == Variable->getEndLoc() ||
        findIn(Whole, [&](const Stmt &S) { return changedBy(S) == Variable; }))
      return std::nullopt;
    return lower(Variable->getInit());
  }

  const ReviewedKernel &Kernel;
  Snapshot &Parse;
  const Stmt *Whole;
};

} // namespace

std::vector<HalvingLoop> findHalvingLoops(const ReviewedKernel &Kernel,
                                          const FunctionDecl &Function) {
  return LoopFinder(Kernel, Function).Found;
}

} // namespace pragmatune
